// 250 of the 300 kills. The others are in kill.fault.ts and kill.spec.ts.
import { readdirSync } from 'node:fs'
import { join } from 'node:path'
import fc from 'fast-check'
import { beforeAll, expect, test } from 'vitest'
import { cliWith, commands } from '../support/cli.ts'
import { ensureBaseImage } from '../support/docker.ts'
import { openBuiltin, openDocker } from '../support/environments.ts'
import { contentsOf, reviewed, scripts, withDates } from '../support/random-commands.ts'
import { reviewChild } from '../support/review-child.ts'
import { treeOf } from '../support/review.ts'
import { contentOf, scratchFolder } from '../support/scratch.ts'
import { killIf, moments, SEED, until, untilItLands } from './support/kill.ts'

const LONG = { timeout: 900_000 }
const inChild = reviewChild()
beforeAll(ensureBaseImage)

test.for([
  ['the built-in sandbox', openBuiltin],
  ['Docker', openDocker],
])('115 kills, one after each write, of applying and undoing random commands from %s', LONG, async ([, open]) => {
  let kills = 0
  for (const script of fc.sample(scripts, { seed: SEED, numRuns: 100 })) {
    const { folder, copy, original, kept, store, changes } = await reviewed(open, script)
    for (const [killed, opposite] of [
      ['apply', 'undo'],
      ['undo', 'apply'],
    ]) {
      for (let killAt = 1; kills < 115; killAt++) {
        await changes[opposite]()
        if ((await inChild(store, killed, killAt)) !== 'killed') break
        const where = `${killed} killed at write ${killAt} of:\n${script}`
        expect([...contentsOf(treeOf(folder))], where).toEqual(expect.arrayContaining(kept))
        const next = ++kills % 2 === 0 ? killed : opposite
        expect((await changes[next]()).skipped, where).toEqual([])
        if (next === 'apply') expect(treeOf(folder), where).toEqual(treeOf(copy))
        else expect(withDates(folder), where).toEqual(original)
      }
    }
    if (kills === 115) return
  }
  throw new Error(`Only ${kills} kills landed.`)
})

test('20 kills or Ctrl+Cs while 200 photos are moved leave each under one of its names', LONG, async () => {
  const photos = Object.fromEntries(Array.from({ length: 200 }, (_, index) => [`${index}.jpg`, `photo ${index}`]))
  const folder = scratchFolder({ ...photos, 'photos/keep': '' })
  const { botyard, start } = await cliWith(commands('mv *.jpg photos/'), { sandbox: 'kind = "docker"' })
  const run = await botyard('run', 'Tidy', '--bot', 'writing', '--access', 'review', '--folder', folder, '--json')
  const { runId } = run.json()
  const moved = () => readdirSync(join(folder, 'photos')).length - 1

  for (const [index, moment] of moments('photos', 20).entries()) {
    await untilItLands(moment, async (moment) => {
      expect(await botyard('runs', 'undo', runId)).toMatchObject({ status: 0 })
      expect(moved()).toBe(0)
      const { child, done } = start('runs', 'apply', runId)
      await until(() => moved() > moment * 150)
      const landed = await killIf(child.pid, () => moved() < 200, index % 2 === 0 ? 'SIGKILL' : 'SIGINT')
      await done
      return landed
    })
    const left = contentOf(folder)
    expect(Object.keys(left)).toHaveLength(201)
    for (const [name, content] of Object.entries(photos)) expect(left[name] ?? left[`photos/${name}`]).toBe(content)
  }
  expect(await botyard('runs', 'apply', runId)).toMatchObject({ status: 0 })
  expect(moved()).toBe(200)
})
