import { readdirSync, readFileSync, symlinkSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { strFromU8, strToU8, unzipSync, zipSync } from 'fflate'
import { expect, onTestFinished, test, vi } from 'vitest'
import { lacksUnixFiles } from '../../e2e/support/disk.ts'
import { scratchFolder } from '../../e2e/support/scratch.ts'
import { BotBundles } from './bot-bundle.ts'
import { BotEditor } from './bot-editor.ts'
import { Workspace } from './workspace.ts'

const tool = (name: string, ...sources: string[]) =>
  `# Kept\nname: ${name}\nusage_instructions_to_llm: Use it.\nfiles_to_copy:\n${sources.map((src) => `  - { src: ${src}, dest: /in/ }\n`).join('')}`

async function exported(workspace: Workspace, id: string) {
  const path = join(scratchFolder(), 'bot.zip')
  const leftOut = await new BotBundles(new BotEditor(workspace)).export(
    await new BotEditor(workspace).listed(id),
    {},
    path,
  )
  const files = Object.entries(unzipSync(readFileSync(path))).map(([name, data]) => [name, strFromU8(data)])
  return { path, leftOut, files: Object.fromEntries(files) }
}

const imported = async (workspace: Workspace, path: string) =>
  (await new BotBundles(new BotEditor(workspace)).open(path)).accept()

function zipOf(files: Record<string, string | Uint8Array>) {
  const path = join(scratchFolder(), 'bot.zip')
  const entries = Object.entries(files).map(([name, data]) => [name, typeof data === 'string' ? strToU8(data) : data])
  writeFileSync(path, zipSync(Object.fromEntries(entries)))
  return path
}

test('an import shows that a tool is external, and never trusts it', async () => {
  vi.stubEnv('XDG_CONFIG_HOME', scratchFolder())
  onTestFinished(() => void vi.unstubAllEnvs())
  const home = scratchFolder({
    'agents/clerk.md': '---\ntools: [say]\n---\nJob.',
    'tools/say.yaml': 'name: say\ntool_type: external\nusage_instructions_to_llm: Say.\ncommand: [echo, "a\\u202Eb"]',
  })
  const workspace = new Workspace(home)
  const [file, zip] = [join(home, 'tools', 'say.yaml'), join(home, 'clerk.zip')]
  const bundles = new BotBundles(new BotEditor(workspace))
  await bundles.export(await workspace.botCatalog.find('clerk'), {}, zip)
  await workspace.consents.hostTools.add(file, 'earlier')
  await workspace.files.discard(file)

  const offer = await bundles.open(zip)
  const commands = [String.raw`when the bot calls it: echo "a\u{202e}b"`]
  expect(offer.preview.tools).toMatchObject([{ isExternal: true, commands }])
  await offer.accept()
  expect((await workspace.toolCatalog.find('say')).file).toBe(file)
  expect(await workspace.consents.hostTools.has(file, 'earlier')).toBe(false)
})

test.skipIf(lacksUnixFiles)("an export holds the bot's own tools, and nothing of this computer", async () => {
  const outside = scratchFolder({ 'private.txt': 'PRIVATE' })
  const home = scratchFolder({
    'tools/rates.yaml': tool('rates', 'data', `${outside}/private.txt`),
    'tools/data/table.txt': 'EUR',
    'tools/data/.env': 'PRIVATE',
    'agents/near.yaml': tool('near'),
    'agents/clerk.md': `---\nfolder: ${outside}\ncopy: [{src: ${outside}, dest: /in}]\napi_key: PRIVATE\ntools: [rates, cscope, ./near.yaml]\n---\nJob.`,
  })
  symlinkSync(join(outside, 'private.txt'), join(home, 'tools/data/link.txt'))

  const { files, leftOut } = await exported(new Workspace(home), 'clerk')

  expect(Object.keys(files).sort()).toEqual([
    'botyard.json',
    'clerk.md',
    'tools/near.yaml',
    'tools/rates.yaml',
    'tools/rates/data/table.txt',
  ])
  expect(files['clerk.md']).toBe('---\ntools: [rates, cscope, near]\n---\nJob.')
  expect(files['tools/rates.yaml']).toContain('# Kept')
  expect(JSON.stringify(files)).not.toMatch(/PRIVATE|botyard-test-/)
  expect(leftOut).toHaveLength(6)
})

test('an import reuses an equal tool, and renames one that differs', async () => {
  const files = (table: string) => ({
    'tools/rates.yaml': tool('rates', 'rates/table.txt'),
    'tools/rates/table.txt': table,
    'agents/clerk.md': '---\ntools: [rates]\n---\nJob.',
  })
  const sender = new Workspace(scratchFolder(files('theirs')))
  const receiver = new Workspace(scratchFolder(files('mine')))
  const { path } = await exported(sender, 'clerk')

  expect(await imported(sender, path)).toMatchObject({ id: 'clerk-2', settings: { tools: ['rates'] } })
  expect(await imported(receiver, path)).toMatchObject({ id: 'clerk-2', settings: { tools: ['rates-2'] } })
  expect(await imported(receiver, path)).toMatchObject({ id: 'clerk-3', settings: { tools: ['rates-2'] } })

  const [copy] = (await receiver.toolCatalog.find('rates-2')).definition.files_to_copy
  expect(readFileSync(join(receiver.home, 'tools', copy.src), 'utf8')).toBe('theirs')
  expect(readFileSync(join(receiver.home, 'tools/rates/table.txt'), 'utf8')).toBe('mine')
})

test('an import takes the place of no built-in, even when zipped again with a folder around it', async () => {
  const path = zipOf({
    'x/reading.md': '\uFEFF---\r\ntools: [cscope]\r\n---\r\nRésumé.',
    'x/tools/cscope.yaml': tool('cscope'),
    '__MACOSX/x/._reading.md': '',
  })
  expect(await imported(new Workspace(scratchFolder()), path)).toMatchObject({
    id: 'reading-2',
    prompt: 'Résumé.',
    settings: { tools: ['cscope-2'] },
  })
})

test.each([
  ['leads outside', { 'a.md': '', 'tools/../../x': '' }],
  ['leads outside', { 'a.md': '', '/x': '' }],
  ['leads outside', { 'a.md': '', '..\\x': '' }],
  ['more than 20 MB', { 'a.md': '', 'tools/big': new Uint8Array(21 * 1024 * 1024) }],
  ['no bot', { 'notes.txt': '' }],
  ['more than one bot', { 'a.md': '', 'b.md': '' }],
  ['newer Botyard', { 'a.md': '', 'botyard.json': '{"version": 2}' }],
  ['tools/a.yaml:1', { 'a.md': '', 'tools/a.yaml': 'nam: a' }],
])('a bad zip is refused: %s', async (message, files) => {
  const home = scratchFolder()
  await expect(imported(new Workspace(home), zipOf(files))).rejects.toThrow(message)
  expect(readdirSync(home)).toEqual([])
})

test('a file that is no zip is refused', async () => {
  const folder = scratchFolder({ 'bot.zip': 'Not a zip' })
  await expect(imported(new Workspace(folder), join(folder, 'bot.zip'))).rejects.toThrow('cannot be opened as a zip')
})
