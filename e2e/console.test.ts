import { join } from 'node:path'
import { expect, test, vi } from 'vitest'
import { cliWith, commands } from './support/cli.ts'
import { scratchFolder, writeFiles } from './support/scratch.ts'

const recall = ({ messages }) => ({
  text: messages.flatMap(({ role, text }) => (role === 'user' ? text : [])).join('+'),
})

async function consoleWith(script, { config = '', files = {} } = {}) {
  const cli = await cliWith(script, { files, env: { HOME: scratchFolder() }, sandbox: `kind = "builtin"\n${config}` })
  const typing = (input: string, ...args: string[]) => {
    const { child, done } = cli.start('console', ...args)
    child.stdin.end(input)
    return done
  }
  return { ...cli, typing }
}

test('it remembers the conversation, also after a restart, until /new; --once - stands alone', async () => {
  const { typing } = await consoleWith(recall)
  expect((await typing('a\n\nb\n')).stdout).toBe('a\na+b\n')
  expect((await typing('two\nlines\n', '--once', '-')).stdout).toBe('two\nlines\n')
  expect((await typing('c\n/new\nd\n/exit\ne\n')).stdout).toBe('a+b+c\nd\n')
})

test('edits apply without a restart, and one bad file is reported once while the rest load', async () => {
  const files = {
    'skills/bad/SKILL.md': "---\nname: bad\ndescription: ''\n---\n",
    'agents/bad.md': '---\n',
  }
  const { start, home, server } = await consoleWith(recall, { files })
  const { child, output, done } = start('console')
  child.stdin.write('a\n')
  await vi.waitFor(() => expect(output.stdout).toBe('a\n'), 40_000)
  writeFiles(home, {
    'prompts/main_agent_system.md': '\uFEFFBe MAIN.\r\n',
    'prompts/policies/b.md': 'SECOND',
    'prompts/policies/a.md': 'FIRST',
    'prompts/channels/console.md': 'CHANNEL',
    'prompts/channels/telegram.md': 'ELSEWHERE',
    'skills/good/SKILL.md': '---\r\nname: good\r\ndescription: OWN\r\n---\r\nBody',
    '.agents/skills/good/SKILL.md': '---\nname: good\ndescription: ELSEWHERE\n---\nBody',
    'agents/new.md': '---\ndescription: ROSTER\nmode: agent\n---\nHelp.',
    'agents/off.md': '---\ndescription: ELSEWHERE\nenabled: false\n---\nHelp.',
  })
  child.stdin.end('b\n')
  const { stderr } = await done
  expect(server.requests[1].system).toMatch(/^Be MAIN\.\n\nFIRST\n\nSECOND.*ROSTER.*good: OWN.*CHANNEL/s)
  expect(server.requests[1].system).not.toContain('ELSEWHERE')
  expect(stderr.match(/^Warning.*/gm)).toEqual([
    expect.stringContaining('SKILL.md:3'),
    expect.stringContaining('bad.md:1'),
  ])
})

test('an approval that gets no answer in time is denied, and the next one can be given', async () => {
  const config = '[tools.approval]\nrequire_approval = ["bash"]\ntimeout_seconds = 0.2'
  const { start } = await consoleWith(
    ({ messages }) => {
      const { role, text } = messages.at(-1)
      return role === 'user' ? { command: `echo ${text}` } : { text }
    },
    { config },
  )
  const { child, output, done } = start('console')
  child.stdin.write('first\n')
  await vi.waitFor(() => expect(output.stdout).toContain('did not allow'), 40_000)
  expect(output.stderr).toContain('No answer came in time')
  child.stdin.end('second\ny\n')
  expect((await done).stdout).toMatch(/\nsecond\n\n$/)
})

test('a MiniBot config loads from elsewhere, with one warning and the content beside it', async () => {
  const { typing, server } = await consoleWith(commands())
  const folder = scratchFolder({
    'config.toml': `
[runtime]
log_level = "INFO"
[llm]
provider = "openai"
model = "from-minibot"
api_key = "\${OPENAI_API_KEY}"
system_prompt = "Be brief."
[memory]
sqlite_url = "sqlite:///x.db"
[orchestration]
directory = "./team"
main_agent.tools_deny = ["read_*"]
[tools.bash]
enabled = false
[tools.http_client]
enabled = true
max_bytes = 5
[channels.telegram]
enabled = false
[sandbox]
kind = "builtin"`,
    'team/poet.md': '---\nname: poet\ndescription: Rhymes.\n---\nRhyme.',
  })
  const { status, stderr } = await typing('', '--once', 'Hi', '--config', join(folder, 'config.toml'))
  expect(status).toBe(0)
  expect(stderr.match(/^Warning.*/gm)).toEqual([expect.stringMatching(/log_level.*memory.*http_client\.enabled/)])
  const [{ system, tools }] = server.requests
  expect([server.wire[0].body.model, system]).toEqual([
    'from-minibot',
    expect.stringMatching(/^Be brief.*poet: Rhymes/s),
  ])
  expect(tools.filter((name) => ['shell', 'read_form', 'edit_file'].includes(name))).toEqual(['edit_file'])
  expect((await typing('', '--once', 'Hi', '--config', join(folder, 'none.toml'))).status).toBe(2)
})

test('direct changes to the folder that holds the config need confirming', async () => {
  const { typing, home } = await consoleWith(commands())
  const args = ['--once', 'Hi', '--folder', home, '--access', 'read-write']
  expect(await typing('', ...args)).toMatchObject({
    status: 2,
    stderr: expect.stringContaining('--allow-broad-folder'),
  })
  expect((await typing('', ...args, '--allow-broad-folder')).status).toBe(0)
})
