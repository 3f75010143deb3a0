import { execFileSync } from 'node:child_process'
import { readdirSync, rmSync } from 'node:fs'
import { join } from 'node:path'
import { Readable } from 'node:stream'
import { buffer } from 'node:stream/consumers'
import { expect, test } from 'vitest'
import { scratchFolder } from '../../../e2e/support/scratch.ts'
import { entriesIn, sendCopy } from './archive.ts'

const { signal } = new AbortController()

async function send(hostPath: string, { user = { uid: 1, gid: 1 }, onFirstBytes = () => {} } = {}) {
  let tar = Buffer.alloc(0)
  const unpack = async (archive: Readable) => (tar = await buffer(archive.once('data', onFirstBytes).pause()))
  const prints = await sendCopy({ hostPath, sandboxPath: '/top' }, { user, signal, unpack })
  return { tar, paths: prints.map(([path]) => path) }
}

async function pathsIn(tar: Readable) {
  const paths: string[] = []
  for await (const { path } of entriesIn(tar)) paths.push(path)
  return paths
}

test('a file that goes while the folder is sent takes no other with it', async () => {
  const folder = scratchFolder({ a: Buffer.alloc(4e6), b: 'x', 'c/d': 'x' })
  const { tar, paths } = await send(folder, { onFirstBytes: () => rmSync(join(folder, 'b')) })
  expect(readdirSync(folder)).toEqual(['a', 'c'])
  expect([paths, await pathsIn(Readable.from([tar]))]).toEqual([paths, ['a', 'c', 'c/d']])
})

test.skipIf(process.platform !== 'linux')('an id too large for a tar header arrives as it is', async () => {
  const { tar } = await send(scratchFolder({ a: 'x' }), { user: { uid: 1234567890, gid: 987654321 } })
  const listing = execFileSync('tar', ['--numeric-owner', '-tvf', '-'], { input: tar, encoding: 'utf8' })
  expect(listing.match(/ 1234567890\/987654321 /g)).toHaveLength(2)
})

test('an archive that stops short is refused wherever it stops, since the rest would look deleted', async () => {
  const { tar } = await send(scratchFolder({ a: 'x', b: Buffer.alloc(2048), 'c/é': 'x' }))
  for (let length = 0; length < tar.length; length += 512) {
    await expect(pathsIn(Readable.from([tar.subarray(0, length)])), `at ${length}`).rejects.toThrow()
  }
})

test('a connection that breaks in a file that nobody reads is an error, not a crash', async () => {
  const { tar } = await send(scratchFolder({ a: Buffer.alloc(4096) }))
  const connection = new Readable({ read() {} })
  connection.push(tar.subarray(0, 2048))
  const entries = entriesIn(connection)
  await entries.next()
  const next = entries.next()
  setImmediate(() => connection.destroy(new Error('reset')))
  await expect(next).rejects.toThrow('reset')
})
