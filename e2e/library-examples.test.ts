import { execFile } from 'node:child_process'
import { once } from 'node:events'
import { mkdir, mkdtemp, readFile, rm, symlink, writeFile } from 'node:fs/promises'
import { createServer } from 'node:http'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { json } from 'node:stream/consumers'
import { promisify } from 'node:util'
import { beforeAll, expect, onTestFinished, test } from 'vitest'
import { root } from '../scripts/setup/shell.js'
import { commands } from './support/cli.ts'
import { NO_PROXIES } from './support/company-network.ts'
import { startModelServer } from './support/model-server.ts'
import { scratchFolder } from './support/scratch.ts'
import { variablesFor } from './support/test-workspace.ts'

const node = (args: string[], options) =>
  promisify(execFile)(process.execPath, args, options).catch(({ stdout, stderr }) => expect.fail(stdout + stderr))

const page = await readFile(join(root, 'docs/reference/library.md'), 'utf8')
const examples = page.split(/^#+ /m).flatMap((section) => {
  const [, code] = /^```ts\n(.*?)^```/ms.exec(section) ?? []
  return code ? [{ heading: section.split('\n')[0], code }] : []
})

const readme = 'cat README.md'
/** What the scripted model runs for each example, and what the example then prints. */
const expectations = {
  Library: [readme, 'Hello\n\n'],
  'Your own tool': ['echo $SCANNER_TOKEN', '[secret]\n\n'],
  'Your own bot': [`echo x > README.md; ${readme}`, 'x\n\n'],
  Mounts: ['pwd; cat /workdir/docs/manual.txt', '/workdir/code\nManual\n\n'],
  Batches: ['ls', 'docs: manual.txt\n\nsrc: main.js\n\n'],
  'Another provider': [readme, 'Hello\n\n'.repeat(3)],
  'Your own sign-in': [readme, 'Hello\n\n'.repeat(2)],
  'Your own model': [readme, 'It says: Hello\n\n'],
  'Your own environment': [`${readme}; echo $SCANNER_TOKEN; echo x > README.md`, 'Hello\n[secret]\n\n'],
}

let compiled: string
beforeAll(async () => {
  compiled = await mkdtemp(join(tmpdir(), 'botyard-examples-'))
  await mkdir(join(compiled, 'node_modules'))
  await symlink(root, join(compiled, 'node_modules/botyard'))
  for (const name of ['@azure', '@types'])
    await symlink(join(root, 'node_modules', name), join(compiled, 'node_modules', name))
  await Promise.all(examples.map(({ code }, index) => writeFile(join(compiled, `${index}.mts`), code)))
  const compilerOptions = { strict: true, module: 'nodenext', target: 'es2022', types: ['node'], skipLibCheck: true }
  await writeFile(join(compiled, 'tsconfig.json'), JSON.stringify({ compilerOptions }))
  await node([join(root, 'node_modules/typescript/bin/tsc')], { cwd: compiled })
  return () => rm(compiled, { recursive: true })
})

/** Azure's managed identity endpoint, and the service behind the custom model. */
async function startOtherServices(command: string) {
  const server = createServer(async (request, response) => {
    response.setHeader('content-type', 'application/json')
    if (request.url.startsWith('/token')) {
      const expires_on = Math.floor(Date.now() / 1000) + 3600
      return response.end(JSON.stringify({ access_token: 'entra-token', token_type: 'Bearer', expires_on }))
    }
    const { messages } = await json(request)
    const task_done = messages.length > 1
    const thoughts = task_done ? `It says: ${messages.at(-1).content}` : 'Looking.'
    response.end(JSON.stringify({ task_done, thoughts, command: task_done ? '' : command }))
  }).listen(0, '127.0.0.1')
  onTestFinished(() => void server.close().closeAllConnections())
  await once(server, 'listening')
  const url = `http://127.0.0.1:${server.address().port}`
  // These leave Azure's credential nowhere else to go.
  const identity = { AZURE_TOKEN_CREDENTIALS: 'ManagedIdentityCredential', AZURE_FEDERATED_TOKEN_FILE: '' }
  return { HOUSE_MODEL_URL: url, IDENTITY_ENDPOINT: `${url}/token`, IDENTITY_HEADER: 'proof', ...identity }
}

test.each(examples.map((example, index) => ({ ...example, index })))('$heading', async ({ heading, index }) => {
  const [command, printed] = expectations[heading]
  const cwd = scratchFolder({
    'home/config.toml': '[sandbox]\nkind = "builtin"',
    'project/README.md': 'Hello\n',
    'project/src/main.js': '',
    'project/docs/manual.txt': 'Manual\n',
    'scanner.yaml': 'name: scanner\nusage_instructions_to_llm: Scan.\nenv_variables: [SCANNER_TOKEN]\n',
    'token.txt': 'file-token\n',
  })
  const server = await startModelServer(commands(command))
  onTestFinished(() => server.close())
  server.tokens.add('entra-token').add('file-token')
  const services = { ...server.env, ...(await startOtherServices(command)), SCANNER_TOKEN: 'scanner-token' }
  const env = { ...process.env, ...NO_PROXIES, ...variablesFor(join(cwd, 'home')), ...services }

  const { stdout } = await node([join(compiled, `${index}.mjs`)], { cwd, env })
  expect(stdout.trim()).toBe(printed.trim())
  expect(await readFile(join(cwd, 'project/README.md'), 'utf8')).toBe('Hello\n')
  if (heading === 'Your own sign-in') {
    const sent = new Set(server.wire.map(({ headers }) => headers.authorization))
    expect([...sent]).toEqual(['Bearer entra-token', 'Bearer file-token'])
  }
})
