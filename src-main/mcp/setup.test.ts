import { readFileSync } from 'node:fs'
import { expect, onTestFinished, test, vi } from 'vitest'
import { scratchFolder } from '../../e2e/support/scratch.ts'
import { openEngine } from '../engine.ts'
import { parseConfig } from '../workspace/config-file.ts'

const CONFIG = `# My servers
[[tools.mcp.servers]]
name = "files" # the first
command = "npx"
args = ["-y", "files", "\${FILES_TOKEN}"]
mode = "lazy"

[tools.mcp.servers.env]
# Why it is set
PLAIN = "written-by-hand"

# The far one
[[tools.mcp.servers]]
name = "far"
url = "https://one.example/mcp"
auth_secret = "FAR"

# Limits
[runtime]
agent_timeout_seconds = 5
`
const blank = { transport: 'stdio', command: '', args: [], cwd: '', url: '', env: [], headers: [] }

async function setUp(config = CONFIG) {
  vi.stubEnv('FILES_TOKEN', 'from-a-variable')
  const engine = openEngine(scratchFolder({ 'config.toml': config }))
  onTestFinished(() => engine.close())
  const { workspace } = engine
  const vault = await workspace.vault()
  vault.keepInMemory()
  const setup = await engine.mcpSetup()
  const draft = async (index: number) => {
    const { state, stderr, asks, ...draft } = (await setup.list())[index]
    return draft
  }
  return {
    setup,
    draft,
    yes: vi.fn(async () => true),
    text: () => readFileSync(workspace.configFile, 'utf8'),
    servers: async () => (await workspace.config()).tools.mcp.servers,
    saved: async () => (await vault.labels()).map(({ name }) => name),
    workspace,
  }
}

test.each([
  ['name = "a"', /:5: "tools.mcp.servers\[1\]": A server needs a command/],
  ['command = "x"', /:5: .*needs a name/],
  ['name = "a"\nurl = "example.com"', /:7: "tools.mcp.servers\[1\].url"/],
  ['name = "a"\ntransport = "sse"', /:7: .*transport" cannot be "sse"/],
  ['command = "x"\nname = "my_one"', /:7: .*also named mcp_my_one__/],
  ['name = "a"\ncommand = "x"\nargs = ["${secret:A}"]', /:8: .*cannot hold a secret/],
])('a mistake in a server names its line: %j', (keys, message) => {
  const text = `[[tools.mcp.servers]]\nname = "my one"\ncommand = "x"\n\n[[tools.mcp.servers]]\n${keys}\n`
  expect(() => parseConfig(text, 'config.toml')).toThrow(message)
})

test('the window is told no value, and no tool gets the secret of a server', async () => {
  const { setup, workspace } = await setUp()
  expect(JSON.stringify(await setup.list())).not.toMatch(/written-by-hand|from-a-variable/)
  await (await workspace.vault()).set({ kind: 'secret', name: 'FAR' }, 'token')
  expect(await workspace.variable('FAR')).toBeUndefined()
})

test('a new server needs consent, its credentials go to the vault, and removing it leaves nothing', async () => {
  const { setup, yes, text, saved, workspace } = await setUp()
  await (await workspace.vault()).set({ kind: 'secret', name: 'MCP_NEW_TOKEN' }, 'of something else')
  const env = [
    { key: 'TOKEN', value: 'pasted-token' },
    { key: 'NODE_OPTIONS', value: '--import=x' },
    { key: 'OLD', value: '${secret:FAR}' },
  ]
  const draft = { ...blank, name: 'new', command: 'C:\\run "it".exe', env }
  expect(await setup.save(draft, true, async () => false)).toBe(false)
  expect([text(), await saved()]).toEqual([CONFIG, ['MCP_NEW_TOKEN']])

  await setup.save(draft, true, yes)
  const [[consent]] = yes.mock.calls
  expect(consent).toMatchObject({ words: [draft.command], references: ['secret:FAR'] })
  expect(consent.values.map(({ shown }) => shown)).toEqual([
    'the value that you entered',
    '--import=x',
    '${secret:FAR}',
  ])
  expect(text().startsWith(CONFIG)).toBe(true)
  expect(text()).toContain('TOKEN = "${secret:MCP_NEW_TOKEN_2}"')
  await expect(setup.save(draft, true, yes)).rejects.toThrow('already')

  await setup.remove('new')
  expect([text().trim(), await saved()]).toEqual([CONFIG.trim(), ['MCP_NEW_TOKEN']])
})

test('other variables are shown for consent and written as they are, and headers are not', async () => {
  const { setup, yes, servers, saved } = await setUp('')
  const plain = { NODE_ENV: 'production', GIT_ASKPASS: '/tmp/helper.sh', FORMAT: '${1} $${a}' }
  const env = Object.entries({ ...plain, DB: 'postgres://me:pw@db/app' }).map(([key, value]) => ({ key, value }))
  await setup.save({ ...blank, name: 'a', command: 'x', env }, true, yes)
  const headers = [{ key: 'X-Team', value: 'ours' }]
  await setup.save({ ...blank, name: 'b', transport: 'http', url: 'https://one.example', headers }, true, yes)
  expect(yes.mock.calls.map(([{ values }]) => values.map(({ shown }) => shown))).toEqual([
    [...Object.values(plain), 'postgres://me:[secret]@db/app'],
    ['the value that you entered'],
  ])
  expect((await servers())[0].env).toEqual({ ...plain, DB: '\0secret:MCP_A_DB\0' })
  expect((await saved()).toSorted()).toEqual(['MCP_A_DB', 'MCP_B_X_TEAM'])
})

test('edits keep comments, unknown keys, variables and saved values', async () => {
  const { setup, draft, yes, text, servers } = await setUp()
  await setup.save(await draft(0), false, yes)
  expect([text(), yes.mock.calls]).toEqual([CONFIG, []])

  const files = await draft(0)
  await setup.save({ ...files, command: 'bunx', env: [...files.env, { key: 'MORE', value: 'more' }] }, false, yes)
  await setup.setTool('files', 'delete', false)
  await setup.setAsks('files', true)
  await setup.setEnabled('far', false, yes)
  expect(await servers()).toMatchObject([
    {
      command: 'bunx',
      env: { PLAIN: 'written-by-hand', MORE: 'more' },
      disabled_tools: ['delete'],
    },
    { enabled: false },
  ])
  for (const kept of [
    '"files" # the first',
    '# Why it is set\nPLAIN',
    '# The far one\n[[',
    '"lazy"',
    '${FILES_TOKEN}',
  ]) {
    expect(text()).toContain(kept)
  }
  expect((await setup.list()).map(({ asks }) => asks)).toEqual(['yes', 'no'])
  await setup.setEnabled('far', true, async () => false)
  expect((await servers())[1].enabled).toBe(false)

  await setup.remove('files')
  expect(text()).not.toMatch(/mcp_files__|PLAIN/)
  for (const comment of CONFIG.match(/#.*/g)) expect(text()).toContain(comment)
})

test('a saved token does not follow a server to another address, or pass to a new server', async () => {
  const { setup, draft, yes, servers } = await setUp()
  const far = await draft(1)
  await expect(setup.save({ ...far, url: 'https://two.example/mcp' }, false, yes)).rejects.toThrow('new address')
  await expect(setup.save({ ...far, name: 'copy' }, true, yes)).rejects.toThrow('has no value')
  await setup.save({ ...far, url: 'https://one.example/v2' }, false, yes)
  expect((await servers())[1].auth_secret).toBe('FAR')
  await setup.save({ ...far, url: 'https://two.example/mcp', headers: [] }, false, yes)
  expect((await servers())[1].auth_secret).toBeUndefined()
  expect(yes).toHaveBeenCalledTimes(2)
})

test.each(['', '[tools.mcp]\nservers = []\n', '[tools.mcp]\nservers = [{ name = "a", command = "x" }]\n'])(
  'a server is added to and removed from %j',
  async (config) => {
    const { setup, yes, servers } = await setUp(config)
    const before = await servers()
    await setup.save({ ...blank, name: 'new', command: 'x' }, true, yes)
    await setup.setTool('new', 'one', false)
    expect(await servers()).toMatchObject([...before, { name: 'new', disabled_tools: ['one'] }])
    await setup.remove('new')
    expect(await servers()).toEqual(before)
  },
)
