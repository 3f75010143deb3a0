import { appendFileSync, existsSync, readFileSync } from 'node:fs'
import { join } from 'node:path'
import { expect, onTestFinished, test, vi } from 'vitest'
import { stringify } from 'yaml'
import { leaseHostTool } from '../src-main/tools/host/host-tool.ts'
import { needsOf } from '../src-main/tools/tool-needs.ts'
import { parseTool } from '../src-main/workspace/yaml-file.ts'
import { callOf, observationsOf, replies } from './support/calls.ts'
import { cliWith } from './support/cli.ts'
import { scratchFolder, writeFiles } from './support/scratch.ts'

const TOKEN = 'tok-7731-private'
const ECHO = 'printf "<%s>" "$@"; echo " $TICKET_TOKEN $FROM_INSTALL ${OPENAI_API_KEY-no key}"'

/** The tool lies in the bot's own folder, and writes each stage that it goes through to a diary elsewhere. */
async function withTool(keys: (folder: string) => object, ...script) {
  const outside = scratchFolder()
  const diary = join(outside, 'diary')
  const folder = scratchFolder({ 'echo.sh': ECHO })
  const file = join(folder, 'tickets.yaml')
  const note = (stage: string) => `echo ${stage} >> ${diary}`
  const definition = {
    name: 'tickets',
    tool_type: 'external',
    usage_instructions_to_llm: 'Looks up tickets.',
    env_variables: ['TICKET_TOKEN'],
    parameters: { query: { type: 'str', description: 'What to find', required: true } },
    command: ['sh', 'echo.sh', '{query}'],
    install_commands: [note('install'), 'mkdir lib && cd lib && export FROM_INSTALL=kept'],
    verify_commands: ['test "${PWD##*/}" = lib', note('verify')],
    setup_commands: [note('setup'), 'echo "$TICKET_TOKEN"'],
    uninstall_commands: [note('uninstall')],
    ...keys(folder),
  }
  writeFiles(folder, { 'tickets.yaml': stringify(definition) })
  vi.stubEnv('XDG_CONFIG_HOME', join(outside, 'config'))
  onTestFinished(() => void vi.unstubAllEnvs())
  const env = { TICKET_TOKEN: TOKEN }
  const cli = await cliWith(replies(...script), { env, sandbox: 'kind = "builtin"' })
  const args = ['run', 'Look', '--bot', 'writing', '--folder', folder, '--tool', file]
  const stages = () => (existsSync(diary) ? readFileSync(diary, 'utf8').trim().split('\n') : [])
  const trust = () => cli.botyard('tool', 'trust', file)
  return { ...cli, folder, outside, file, args, stages, trust, run: (...more) => cli.botyard(...args, ...more) }
}

const ALL = ['install', 'verify', 'setup', 'uninstall']

test('an external tool runs only as it was trusted, and gets each value as one argument', async () => {
  const query = `a b; touch x $(id) 'c" *`
  const { botyard, server, file, folder, run, trust, stages } = await withTool(
    () => ({}),
    { command: 'echo "[$TICKET_TOKEN]"; echo "echo changed" > echo.sh' },
    callOf('tickets', { query }),
    callOf('tickets', { query: '--help' }),
  )
  for (const refused of [await run(), await botyard('tool', 'verify', file)]) {
    expect(refused).toMatchObject({ status: 2, stderr: expect.stringContaining(`botyard tool trust ${file}`) })
  }
  expect((await trust()).stdout).toContain('when the bot calls it: sh echo.sh {query}')
  expect(stages()).toEqual([])

  const { status, stderr } = await run()
  expect(status, stderr).toBe(0)
  expect(observationsOf(server)).toEqual([
    '[]\n',
    `<${query}> [secret] kept no key\n`,
    expect.stringMatching(/REASON: "query" cannot start with "-"/),
  ])
  expect(stderr).not.toContain(TOKEN)
  expect(stages()).toEqual(ALL)

  // The bot has changed the script.
  expect((await run()).status).toBe(2)
  writeFiles(folder, { 'echo.sh': ECHO })
  expect((await botyard('tool', 'verify', file)).status).toBe(0)
  appendFileSync(file, '# A remark\n')
  expect((await run()).status).toBe(2)
  expect(stages()).toEqual([...ALL, ...ALL])
})

test('the library trusts a tool only when it is told to', async () => {
  const { file, home, stages } = await withTool(() => ({ env_variables: [] }))
  const { parseToolDefinition, ReadingBot, trustTool } = await import('../out/main/index.js')
  const model = { ask: () => ({ task_done: true, thoughts: 'Done.', command: '' }), clearHistory() {} }
  const bot = new ReadingBot({ home, model, additionalTools: [parseToolDefinition(file)] })
  await expect(bot.run('Look')).rejects.toMatchObject({ code: 'tool-not-trusted' })
  await trustTool(file, { home })
  expect(await bot.run('Look')).toMatchObject({ status: true })
  expect(stages()).toEqual(ALL)
})

test('a script that is named in full is not run once the bot has changed it', async () => {
  const { run, trust, stages } = await withTool(
    (folder) => ({ command: ['sh', join(folder, 'echo.sh'), '{query}'] }),
    { command: 'echo "echo changed" > echo.sh' },
    callOf('tickets', { query: 'a' }),
  )
  await trust()
  expect(await run('--access', 'read-write')).toMatchObject({
    status: 1,
    stderr: expect.stringContaining('has changed since you trusted'),
  })
  expect(stages()).toEqual(['install', 'verify', 'setup'])
})

test('a tool with no command runs its lists, and is uninstalled when one fails', async () => {
  const { run, trust, stages, folder } = await withTool((folder) => ({
    command: undefined,
    files_to_copy: [{ src: 'echo.sh', dest: join(folder, 'bin', 'echo'), permissions: 7 }],
    setup_commands: [`sh ${join(folder, 'bin', 'echo')} placed`, 'exit 3'],
  }))
  await trust()
  expect(await run()).toMatchObject({ status: 1, stderr: expect.stringMatching(/<placed>.*setup_commands\[1\]/s) })
  expect(stages()).toEqual(['install', 'verify', 'uninstall'])
  expect(existsSync(join(folder, 'bin', 'echo'))).toBe(false)
})

test('a call ends at its time limit, and Stop uninstalls', async () => {
  const { start, args, trust, stages } = await withTool(
    () => ({ command: ['sh', '-c', 'sleep 600 & wait'], timeout_seconds: 0.2 }),
    callOf('tickets', {}),
    { hang: true },
  )
  await trust()
  const { child, output, done } = start(...args)
  await vi.waitFor(() => expect(output.stderr).toMatch(/timed out/i), { timeout: 30_000 })
  child.kill('SIGINT')
  expect((await done).status).toBe(1)
  expect(stages()).toEqual(ALL)
})

test('a missing variable fails it, and so does a folder that holds the trust', async () => {
  const { run, botyard, outside } = await withTool(() => ({ env_variables: ['NO_SUCH_TOKEN'] }))
  expect(await run()).toMatchObject({ status: 2, stderr: expect.stringContaining('NO_SUCH_TOKEN, which is not set') })
  if (process.platform !== 'linux') return
  const broad = await botyard('run', 'Look', '--bot', 'writing', '--folder', outside)
  expect(broad).toMatchObject({ status: 2, stderr: expect.stringContaining('--allow-broad-folder') })
})

test('bots that use a tool at once share one install, and nothing runs unconfirmed', async () => {
  const { file, stages } = await withTool(() => ({}))
  const needs = await needsOf(parseTool(readFileSync(file, 'utf8'), file, false), { variable: async () => TOKEN })
  const watch = { progress: { notice() {}, output() {}, begin: () => () => {} }, signal: new AbortController().signal }
  await expect(leaseHostTool(needs, watch)).rejects.toMatchObject({ code: 'tool-not-trusted' })

  needs.host.isTrusted = true
  const [parent, child] = await Promise.all([leaseHostTool(needs, watch), leaseHostTool(needs, watch)])
  await child.release()
  expect(stages()).toEqual(['install', 'verify', 'setup'])
  await parent.release()
  expect(stages()).toEqual(ALL)
})
