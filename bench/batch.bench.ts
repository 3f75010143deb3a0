import { readdirSync } from 'node:fs'
import { join } from 'node:path'
import { beforeAll, expect, test } from 'vitest'
import { cliWith, commands } from '../e2e/support/cli.ts'
import { ensureBaseImage, leftovers } from '../e2e/support/docker.ts'
import { scratchFolder } from '../e2e/support/scratch.ts'
import { report } from './figures.ts'

beforeAll(ensureBaseImage)

test('a batch of 200 items', { timeout: 1_800_000 }, async () => {
  const { botyard, home } = await cliWith(commands('cat *.txt | tee copy-$(cat *.txt)'))

  /** From the command's start to its exit. */
  async function timePerItem(count: number) {
    const numbers = Array.from({ length: count }, (_, index) => `${index + 1}`)
    const folder = scratchFolder(Object.fromEntries(numbers.map((number) => [`${number}.txt`, number])))
    const flags = ['--bot', 'writing', '--access', 'review', '--sandbox', 'docker', '--concurrency', '8', '--json']
    const start = performance.now()
    const { status, stderr, json } = await botyard('batch', 'Copy it', '--folder', folder, '--each', 'file', ...flags)
    const elapsed = performance.now() - start
    expect(status, stderr).toBe(0)
    expect(json().items).toMatchObject(numbers.map((result) => ({ result, changes: [{ path: `copy-${result}` }] })))
    expect([await leftovers(home), readdirSync(join(home, 'active'))]).toEqual([[], []])
    return elapsed / count
  }

  // Neither batch that counts is to pay for building the image.
  await timePerItem(1)
  const baseline = await timePerItem(20)
  const value = await timePerItem(200)
  report({ name: 'Time per item in a batch of 200, against one of 20', value, baseline, atMost: 1.2 })
})
