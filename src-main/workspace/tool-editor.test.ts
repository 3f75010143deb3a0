import { existsSync, readFileSync, symlinkSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { expect, test } from 'vitest'
import { lacksUnixFiles } from '../../e2e/support/disk.ts'
import { scratchFolder } from '../../e2e/support/scratch.ts'
import { sourcesIn } from '../common/tool-text.ts'
import { ToolEditor } from './tool-editor.ts'
import { Workspace } from './workspace.ts'

const toolText = (name: string, ...sources: string[]) =>
  `name: ${name}\nusage_instructions_to_llm: Café.\nfiles_to_copy:\n${sources.map((src) => `  - src: ${src}\n    dest: /data/\n`).join('')}`

function editorWith(files = {}) {
  const home = scratchFolder(files)
  const editor = new ToolEditor(new Workspace(home))
  const entry = async (file: string) => (await editor.entries()).find((entry) => entry.file === file)
  return { editor, home, entry }
}

test.each(['debian-package', 'python-package', 'script', 'blank'])('the template %s is a valid tool', async (name) => {
  const { editor, entry } = editorWith()
  const { file } = await editor.create(name, 'My tool')
  expect(await entry(file)).toMatchObject({ name: 'my-tool' })
  expect((await entry(file)).problem).toBeUndefined()
})

test('an import with a byte-order mark and CRLF is the same tool', async () => {
  const { editor, entry } = editorWith()
  const from = scratchFolder({ 'Résumé.YML': `\uFEFF${toolText('résumé').replaceAll('\n', '\r\n')}` })
  const { file } = await editor.import(join(from, 'Résumé.YML'))
  expect(await entry(file)).toMatchObject({ name: 'résumé', text: toolText('résumé') })
})

test.skipIf(lacksUnixFiles)(
  'an import takes along only visible files beside it, and says what is missing',
  async () => {
    const { editor, home } = editorWith()
    const sources = ['run.sh', '.env', '../notes.txt', 'link', '.', 'lost.sh']
    const root = scratchFolder({
      'notes.txt': 'mine',
      'in/run.sh': 'echo',
      'in/.env': 'mine',
      'in/demo.yaml': toolText('demo', ...sources),
    })
    symlinkSync(join(root, 'notes.txt'), join(root, 'in/link'))

    const { file, notes } = await editor.import(join(root, 'in/demo.yaml'))

    const left = ['in/.env', 'notes.txt', 'in/link', 'in'].map((path) => join(root, path))
    expect(sourcesIn(readFileSync(file, 'utf8'))).toEqual(['demo/run.sh', ...left, 'lost.sh'])
    expect(readFileSync(join(home, 'tools/demo/run.sh'), 'utf8')).toBe('echo')
    expect(notes[0]).toContain('lost.sh')
  },
)

test('a file that is not YAML is imported as it is', async () => {
  const { editor, entry } = editorWith()
  const { file } = await editor.import(join(scratchFolder({ 'odd.yaml': 'name: [' }), 'odd.yaml'))
  expect(await entry(file)).toMatchObject({ text: 'name: [', problem: { code: 'invalid-file' } })
})

test('a tool hidden by another of its name is still listed', async () => {
  const { home, entry } = editorWith({ 'tools/a.yaml': toolText('same'), 'tools/b.yaml': toolText('same') })
  expect((await entry(join(home, 'tools/b.yaml'))).hiddenBy).toBe(join(home, 'tools/a.yaml'))
})

test('deleting leaves a folder that another tool copies from', async () => {
  const files = { 'tools/a.yaml': toolText('a', 'a/x'), 'tools/b.yaml': toolText('b', 'a/x'), 'tools/a/x': '' }
  const { editor, home } = editorWith(files)
  await editor.delete(join(home, 'tools/a.yaml'))
  expect(['a.yaml', 'a/x'].map((path) => existsSync(join(home, 'tools', path)))).toEqual([false, true])
})

test("only the user's own tool files can be saved", async () => {
  const { editor, home } = editorWith()
  for (const file of [join(home, 'config.toml'), `${home}/tools/../other.yaml`]) {
    await expect(editor.save({ file, text: '' }, '')).rejects.toMatchObject({ code: 'tool-not-listed' })
  }
  const [{ file }] = await editor.entries()
  await expect(editor.save({ file, text: '' }, 'other')).rejects.toMatchObject({ code: 'built-in-tool' })
})

test('Verified is lost when the same text fails, or a copied file changes', async () => {
  const text = toolText('a', 'a/x')
  const { editor, home } = editorWith({ 'tools/a.yaml': text, 'tools/a/x': '' })
  const { verifications } = editor
  const draft = { file: join(home, 'tools/a.yaml'), text }

  await verifications.record(draft, async () => {})
  expect(await verifications.of(draft.file)).toMatchObject({ text })
  await expect(verifications.record(draft, () => Promise.reject(new Error('Failed')))).rejects.toThrow()
  expect(await verifications.of(draft.file)).toBeUndefined()

  await verifications.record(draft, async () => {})
  writeFileSync(join(home, 'tools/a/x'), 'edited')
  expect(await verifications.of(draft.file)).toBeUndefined()
})
