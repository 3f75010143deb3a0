import { chmodSync, readFileSync, statSync, symlinkSync } from 'node:fs'
import { join } from 'node:path'
import { fileURLToPath } from 'node:url'
import { beforeAll, describe, expect, test } from 'vitest'
import { loadVips } from '../src-main/documents/open/vips.ts'
import { callOf, observationsOf, replies } from './support/calls.ts'
import { cliWith, commands } from './support/cli.ts'
import { ensureBaseImage, skipDocker } from './support/docker.ts'
import { scratchFolder } from './support/scratch.ts'

const builtin = { sandbox: 'kind = "builtin"' }
const edit = (path: string, old_text: string, new_text: string) => callOf('edit_file', { path, old_text, new_text })

describe.each(['builtin', 'docker'])('in the %s sandbox', (kind) => {
  const isSkipped = kind === 'docker' && skipDocker
  const sandbox = `kind = "${kind}"`
  beforeAll(() => (kind === 'docker' && !isSkipped ? ensureBaseImage() : undefined))

  test.skipIf(isSkipped)('edit_file changes only what it is told to, where access allows', async () => {
    const everyByte = Buffer.from(Array.from({ length: 256 }, (_, byte) => byte))
    const around = (text: string) => Buffer.concat([everyByte, Buffer.from(`é${text}é`), everyByte])
    const name = "-Zoë's $(x).sh"
    const long = 'ü'.repeat(40_000)
    const folder = scratchFolder({ [name]: '\uFEFFone\r\ntwo', 'data.bin': around('OLD'), all: 'x', long: 'café' })
    const outside = join(scratchFolder({ private: 'one' }), 'private')
    chmodSync(join(folder, name), 0o751)
    symlinkSync(outside, join(folder, 'link'))
    const { botyard, server } = await cliWith(
      replies(
        edit(name, 'one\ntwo', 'één\n$HOME\ntwo'),
        edit('data.bin', 'OLD', 'NEWER'),
        edit('all', 'x', ''),
        edit('long', 'é', `è${long}`),
        edit('link', 'one', 'two'),
      ),
      { sandbox },
    )
    const read = (file: string) => readFileSync(join(folder, file))

    await botyard('run', 'Edit', '--bot', 'reading', '--folder', folder)
    expect(observationsOf(server)[0]).toBe(`Changed ${name} at line 1.`)
    expect(read('data.bin')).toEqual(around('OLD'))

    await botyard('run', 'Edit', '--bot', 'writing', '--folder', folder)
    expect(observationsOf(server).map((text) => text.slice(0, 7))).toEqual([...Array(4).fill('Changed'), 'Nothing'])
    expect([name, 'all', 'long'].map(read).map(String)).toEqual(['\uFEFFéén\r\n$HOME\r\ntwo', '', `cafè${long}`])
    expect(read('data.bin')).toEqual(around('NEWER'))
    expect(statSync(join(folder, name)).mode & 0o777).toBe(0o751)
    expect(readFileSync(outside, 'utf8')).toBe('one')
  })

  test.skipIf(isSkipped)('log analysis gets its log, with no folder', async () => {
    const log = join(scratchFolder({ 'my app.log': 'INFO up\nERROR disk full\n' }), 'my app.log')
    const { botyard, server } = await cliWith(commands('grep -n ERROR "/var/log/my app.log"'), { sandbox })
    expect((await botyard('run', 'Why?', '--bot', 'log-analysis', '--log', log)).stdout).toContain('2:ERROR disk full')
    expect(server.requests[0].system).toContain('/var/log/my app.log')
  })
})

test('view_image scales a large image down, and says what is wrong with another file', async () => {
  const vips = await loadVips()
  const wide = Buffer.from(vips.Image.black(4000, 1000, { bands: 4 }).pngsaveBuffer())
  const folder = scratchFolder({ 'wide.png': wide, 'cut.png': wide.subarray(0, 400), 'text.png': 'Plain text' })
  const views = ['text.png', 'cut.png', 'wide.png'].map((path) => callOf('view_image', { path }))
  const { botyard, server } = await cliWith(replies(...views), builtin)
  await botyard('run', 'Look', '--bot', 'reading', '--folder', folder)

  expect(observationsOf(server)).toEqual([
    expect.stringContaining('not a PDF, or a PNG'),
    expect.stringContaining('damaged'),
    expect.stringContaining('4000 × 1000 pixels, and is shown at 1568 × 392'),
  ])
  const pictures = server.requests.at(-1).messages.flatMap(({ pictures = [] }) => pictures)
  expect(pictures.map((jpeg) => vips.Image.newFromBuffer(jpeg).width)).toEqual([1568])
})

test('a model that is known not to see is not offered view_image', async () => {
  const { botyard, server } = await cliWith(commands(), builtin)
  server.catalog.capabilities = ['completion', 'tools']
  await botyard('run', 'Look', '--bot', 'reading', '--model', 'ollama/scripted')
  expect(server.requests[0].tools).toContain('shell')
  expect(server.requests[0].tools).not.toContain('view_image')
})

test("a bot's notes last between runs, are its own, and can be seen and cleared", async () => {
  const note = callOf('memory', { command: 'create', path: '/memories/user.md', file_text: 'Likes tea.' })
  const { botyard } = await cliWith(({ turn, messages, lastObservation }) => {
    if (turn > 0) return { text: lastObservation }
    return messages[0].text === 'Note' ? note : callOf('memory', { command: 'view', path: '/memories/user.md' })
  }, builtin)
  const run = async (task: string, bot: string) => (await botyard('run', task, '--bot', bot, '--tool', 'memory')).stdout
  await run('Note', 'reading')
  expect(await run('Recall', 'reading')).toContain('Likes tea.')
  expect(await run('Recall', 'writing')).toContain('There is no /memories/user.md')
  expect((await botyard('memory', 'show', 'reading', '--json')).json()).toEqual([
    { path: 'user.md', text: 'Likes tea.' },
  ])
  await botyard('memory', 'clear', 'reading')
  expect((await botyard('memory', 'show', 'reading', '--json')).json()).toEqual([])
})

test('the Security auditor of the manual runs, and changes nothing', async () => {
  const bot = fileURLToPath(new URL('../examples/security-auditor.md', import.meta.url))
  expect(readFileSync(new URL('../docs/guides/build-a-bot.md', import.meta.url), 'utf8')).toContain(
    readFileSync(bot, 'utf8'),
  )
  const folder = scratchFolder({ 'app.py': 'db.execute("SELECT " + name)\n' })
  const { botyard, server } = await cliWith(commands('grep -n execute app.py && rm app.py'), builtin)
  const run = await botyard('run', 'Audit', '--bot', bot, '--folder', folder)
  expect(run.stdout).toContain('1:db.execute')
  expect(run.stderr).not.toContain('does not act on')
  expect(server.requests[0].system).toMatch(/^You audit the code/)
  expect(statSync(join(folder, 'app.py')).isFile()).toBe(true)
})
