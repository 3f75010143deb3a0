import { execFile } from 'node:child_process'
import { cpSync, existsSync, readdirSync, readFileSync } from 'node:fs'
import { delimiter, dirname, join, resolve } from 'node:path'
import { promisify } from 'node:util'
import { expect, onTestFinished, test } from 'vitest'
import { referencePages } from '../scripts/reference/pages.js'
import { root } from '../scripts/setup/shell.js'
import { startModelServer } from './support/model-server.ts'
import { scratchFolder } from './support/scratch.ts'
import { variablesFor } from './support/test-workspace.ts'

const read = (path: string) => readFileSync(resolve(root, path), 'utf8')
const docs = readdirSync(join(root, 'docs'), { recursive: true }).flatMap((name) =>
  name.endsWith('.md') ? `docs/${name}` : [],
)
const pages = ['README.md', 'CHANGELOG.md', ...docs]
const proseOf = (page: string) => read(page).replace(/^```.*?^```/gms, '')

function anchorsIn(page: string) {
  const headings = [...proseOf(page).matchAll(/^#+ (.*)/gm)].map(([, heading]) => heading.toLowerCase())
  return headings.map((heading) => heading.replace(/[^\w -]/g, '').replaceAll(' ', '-'))
}

test('every link leads to a file, and to a heading in it', () => {
  const links = pages.flatMap((page) =>
    [...proseOf(page).matchAll(/\]\((?!https?:)([^)#]*)(?:#([^)]*))?\)/g)].map(([, path, anchor]) => {
      return { page, anchor, target: path ? resolve(root, dirname(page), path) : resolve(root, page) }
    }),
  )
  expect(links.length).toBeGreaterThan(50)
  const leadsThere = ({ target, anchor }) => existsSync(target) && (!anchor || anchorsIn(target).includes(anchor))
  expect(links.filter((link) => !leadsThere(link))).toEqual([])
})

test('the contents list every page, and the manual stays short', () => {
  const unlisted = docs.filter((page) => !read('docs/README.md').includes(`(${page.replace('docs/', '')})`))
  expect(unlisted).toEqual(['docs/README.md'])
  expect(['README.md', ...docs].map(read).join(' ').split(/\s+/).length).toBeLessThanOrEqual(25_000)
})

test('the pages of commands and settings are what `npm run reference` writes', async () => {
  for (const [page, text] of Object.entries(await referencePages())) expect(read(page), page).toBe(text)
})

test('the architecture page has the folders of the source, and no others', () => {
  const [, tree] = /```text\n(.*?)```/s.exec(read('docs/contributing/architecture.md'))
  for (const top of ['src-main', 'src-renderer']) {
    const [, below] = new RegExp(`^${top}/.*\n((?: .*\n)+)`, 'm').exec(tree)
    const listed = [...below.matchAll(/^ {2}([\w-]+)\//gm)].map(([, name]) => name)
    const folders = readdirSync(join(root, top), { withFileTypes: true }).filter((entry) => entry.isDirectory())
    expect(listed.sort()).toEqual(folders.map(({ name }) => name).sort())
  }
})

/** These never end, or need an install or a cluster. The tests of those features run them. */
const TESTED_ELSEWHERE = /^botyard daemon/

function commandsIn(page: string) {
  const blocks = [...read(page).matchAll(/^```sh\n(.*?)^```/gms)].map(([, block]) => block.replaceAll('\\\n', ''))
  const lines = blocks.flatMap((block) => block.replaceAll('npm start -- ', 'botyard ').split('\n'))
  return lines.filter((line) => line.startsWith('botyard ') && !TESTED_ELSEWHERE.test(line))
}

const CONFIG = `
[llm]
provider = "openai"
model = "gpt-5.6-terra"
[sandbox]
kind = "builtin"
[[tools.mcp.servers]]
name = "everything"
command = "mcp-server-everything"
`

/** The files and folders that the examples speak of. */
function folderOfExamples() {
  const folder = scratchFolder({
    ...Object.fromEntries(['notes', 'project', 'src'].map((name) => [`${name}/a.txt`, 'Text\n'])),
    'key.txt': 'a-made-up-key\n',
    'server.log': '02:14 stopped\n',
    'my-tool.yaml': 'name: mine\nusage_instructions_to_llm: Use it.\n',
    'path/to/config.toml': CONFIG,
  })
  const form = 'resources/samples/forms/supplier-tidewater.pdf'
  for (const name of ['order.pdf', 'blank.pdf', 'scans/one.pdf']) cpSync(join(root, form), join(folder, name))
  for (const name of ['resources/samples', 'examples'])
    cpSync(join(root, name), join(folder, name), { recursive: true })
  cpSync(join(root, 'resources/samples/receipts'), join(folder, 'receipts'), { recursive: true })
  return folder
}

const PREPARATIONS = {
  'docs/guides/automate.md': [
    'botyard forms extract order.pdf > order.json && botyard forms templates save "Purchase order" order.json',
  ],
}

test.for(pages.filter((page) => commandsIn(page).length > 0))('the commands in %s run as written', async (page) => {
  const server = await startModelServer(() => ({ text: 'Done.' }))
  onTestFinished(() => server.close())
  const cwd = folderOfExamples()
  const env = {
    ...process.env,
    ...server.env,
    ...variablesFor(scratchFolder({ 'config.toml': CONFIG }, 'workspace')),
    BOTYARD_VAULT_PASSWORD: 'a passphrase for the test',
    HOME: cwd,
    PATH: [join(root, 'node_modules/.bin'), process.env.PATH].join(delimiter),
  }
  const define = 'program=("$@"); botyard() { "${program[@]}" "$@"; }'
  for (const command of [...(PREPARATIONS[page] ?? []), ...commandsIn(page)]) {
    const args = ['-c', `${define}\n${command}`, 'bash', process.execPath, join(root, 'out/main/cli.js')]
    const running = promisify(execFile)('bash', args, { cwd, env })
    running.child.stdin.on('error', () => {}).end('Typed by the reader\n')
    await expect(running, command).resolves.toBeDefined()
  }
})
