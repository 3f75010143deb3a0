import { readdirSync, readFileSync, symlinkSync } from 'node:fs'
import { dirname, join } from 'node:path'
import { expect, test } from 'vitest'
import { lacksUnixFiles } from '../../e2e/support/disk.ts'
import { scratchFolder } from '../../e2e/support/scratch.ts'
import { notesFolder } from '../workspace/notes.ts'
import { withMemoryCommand } from './shell-tool.ts'
import { memoryTool } from './memory-tool.ts'

function memoryIn(files = {}) {
  const home = scratchFolder(files)
  const tool = memoryTool(join(home, 'bot'), { output() {} })
  const call = (command: string, input = {}) => tool.run(tool.input.parse({ command, ...input }), undefined)
  return { home, tool, call, text: async (command: string, input = {}) => (await call(command, input)).text }
}

test('notes are made, changed, moved and removed', async () => {
  const { text } = memoryIn()
  const path = '/memories/plans/a.md'
  expect(await text('view')).toBe('There are no notes yet.')
  await text('create', { path, file_text: 'one\ntwo\n' })
  await text('insert', { path, insert_line: 1, insert_text: 'twelve' })
  expect(await text('str_replace', { path, old_str: 'tw', new_str: 'x' })).toMatch(/more than one place/)
  await text('str_replace', { path, old_str: 'two', new_str: '2' })
  expect(await text('view', { path, view_range: [2, -1] })).toBe('2\ttwelve\n3\t2')

  await text('create', { path: 'b.md', file_text: 'b' })
  expect(await text('rename', { old_path: path, new_path: '/memories/b.md' })).toMatch(/exists/)
  await text('rename', { old_path: '/memories/plans', new_path: '/memories/done' })
  expect(await text('clear', { path: '/memories/b.md' })).toMatch(/takes no path/)
  await text('delete', { path: '/memories/b.md' })
  expect(await text('view', { path: '/memories/' })).toBe('/memories/done/a.md (13 bytes)')
  await text('clear')
  expect(await text('view')).toBe('There are no notes yet.')
})

test.each([
  '/memories/../other/a',
  '../other/a',
  '/memories-x/a',
  '/other/a',
  '..\\other\\a',
  ...(lacksUnixFiles ? [] : ['link/a']),
  'a\0b',
])('the path %j leads nowhere', async (path) => {
  const { home, call } = memoryIn({ 'other/a': 'private', 'bot/mine': 'text' })
  symlinkSync(join(home, 'other'), join(home, 'bot', 'link'))
  for (const command of ['view', 'create', 'delete']) {
    expect(await call(command, { path, file_text: 'new' })).toMatchObject({ status: 'failed' })
  }
  expect(await call('rename', { old_path: 'mine', new_path: path })).toMatchObject({ status: 'failed' })
  expect(readFileSync(join(home, 'other', 'a'), 'utf8')).toBe('private')
  expect(readdirSync(home)).toEqual(['bot', 'other'])
})

test("Microbots' shell commands reach the notes", async () => {
  const shell = withMemoryCommand({ run: async () => ({ text: 'The shell' }) }, memoryIn().tool)
  const run = async (command: string) => (await shell.run({ command })).text
  await run(`memory create /memories/a.md '- costs $5\n- two'`)
  await run('memory str_replace /memories/a.md --old "- two" --new "- 2"')
  await run('memory insert /memories/a.md --line 0 --text "# Top"')
  await run('memory rename /memories/a.md /memories/b.md')
  expect(await run('memory clear && ls')).toMatch(/no pipe, variable or second command/)
  expect(await run('memory create /memories/b.md "$HOME"')).toMatch(/single quotes/)
  expect(await run('memory view /memories/b.md --start 2 --end -1')).toBe('2\t- costs $5\n3\t- 2')
  expect(await run('echo memory view')).toBe('The shell')
})

test('a full memory takes no more, but a note can still be shortened', async () => {
  const { text } = memoryIn({ 'bot/large': 'x'.repeat(990_000) })
  expect(await text('create', { path: 'a', file_text: 'x'.repeat(32_001) })).toMatch(/at most 32000 bytes/)
  expect(await text('create', { path: 'a', file_text: 'x'.repeat(20_000) })).toMatch(/Delete what is stale/)
  expect(await text('create', { path: 'large', file_text: 'x'.repeat(20_000) })).toBe('Saved large.')
})

test.each(['..', '.', '', '../x', 'a/b'])('the bot %j gets a folder of its own', (id) => {
  expect(dirname(notesFolder('/home', id))).toBe(join('/home', 'memory'))
})
