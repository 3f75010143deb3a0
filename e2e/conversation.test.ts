import { existsSync, readdirSync, readFileSync, symlinkSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { describe, expect, onTestFinished, test, vi } from 'vitest'
import { shortfallOf } from '../src-main/contract/run-summary.ts'
import { openEngine } from '../src-main/engine.ts'
import { callOf, observationsOf, replies } from './support/calls.ts'
import { cliWith, commands } from './support/cli.ts'
import { leftovers, skipDocker } from './support/docker.ts'
import { delegate, repliesTo } from './support/replies.ts'
import { scratchFolder } from './support/scratch.ts'

const builtin = { sandbox: 'kind = "builtin"' }

async function engineWith(script, options = builtin) {
  const { home, server } = await cliWith(script, options)
  for (const [name, value] of Object.entries(server.env)) vi.stubEnv(name, value)
  const engine = openEngine(home)
  onTestFinished(() => engine.close())
  const start = (task: string, { follows, bot = 'writing', ...overrides } = {}, controls = {}) =>
    engine.runs.start({ task, bot, follows, overrides }, controls)
  return { ...engine, home, server, start }
}

const said = ({ messages }) => messages.flatMap(({ role, text }) => (role === 'user' ? text : []))

test('a message that crosses the answer is still read, a child hears it too, and a follow-up remembers it', async () => {
  // eslint-disable-next-line prefer-const -- The script needs it before the run can start.
  let run
  const typing = (text: string, reply) => async () => (expect(run.dialogue.say(text)).toBe(true), reply)
  const script = ({ messages }) => {
    const isChild = messages[0].text === 'Part'
    const next = isChild
      ? { Part: typing('In French', { text: 'Done' }), 'In French': async () => ({ text: 'Fait' }) }
      : { Go: async () => delegate('Part'), 'In French': typing('Shorter', { text: 'Voilà tout' }) }
    return next[said({ messages }).at(-1)]?.() ?? { text: 'Voilà' }
  }
  const { start, server } = await engineWith(script)
  run = await start('Go', { bot: 'boss' })
  expect(await run.finished).toMatchObject({ status: true, result: 'Voilà' })
  expect(observationsOf(server)[0]).toContain('Fait')
  expect(run.dialogue.say('Late')).toBe(false)
  const before = server.requests.at(-1).messages
  await (
    await start('More', { bot: 'boss', follows: run.id })
  ).finished
  expect(said(server.requests.at(-1))).toEqual(['Go', 'In French', 'Shorter', 'More'])
  expect(server.requests.at(-1).messages.slice(0, before.length)).toEqual(before)
})

describe('a question', () => {
  const asking = replies(callOf('ask_user', { question: 'Which year?', choices: ['Last', 'This'] }))

  test('is answered in the console by a number or in words, and the wait is free of the time limit', async () => {
    const files = { 'agents/quick.md': '---\ntimeout_seconds: 3\n---\nAsk.' }
    const { child, output, done } = (await cliWith(asking, { ...builtin, files })).start('console', '--bot', 'quick')
    child.stdin.write('Sum up\n')
    await vi.waitFor(() => expect(output.stderr).toContain('Which year?\n  1. Last\n  2. This\n'), 40_000)
    await new Promise((later) => setTimeout(later, 3200))
    child.stdin.end('2\n/new\nAgain\nBoth, please\n')
    expect((await done).stdout).toBe('The user answered: This\nThe user answered: Both, please\n')
  })

  test('with no one there is told so, and the run is not plainly done', async () => {
    const { botyard } = await cliWith(asking, builtin)
    expect((await botyard('run', 'Sum up', '--bot', 'reading')).stdout).toContain('No one is there to answer')
    expect((await botyard('runs', 'list')).stdout).toContain('done (needs answer)')
  })
})

test.each([
  ['**Not done:** the file is locked.', 'failed', 'gave-up'],
  ['Sorry, I was unable to open the workbook.', 'done', 'gave-up'],
  ['I can’t do that without the network.', 'done', 'gave-up'],
  ['Which of the two folders do you mean?', 'done', 'needs-answer'],
  ['I could not find any error in the log.', 'done', undefined],
])('the answer "%s" is %s, and %s', async (text, status, shortfall) => {
  const run = await (await engineWith(replies({ text }))).start('Go')
  expect((await run.finished).result).toBe(text)
  expect([run.state.status, shortfallOf(run.state)]).toEqual([status, shortfall])
})

describe('near a limit', () => {
  const working =
    (last: string, command = 'true') =>
    ({ messages }) =>
      messages.at(-1).aside?.includes('last step') ? { text: last } : { command }

  test.each([
    [{ max_tool_iterations: 20 }, 'Max iterations 20 reached', 20],
    [{ max_total_tokens: 290 }, 'Max tokens 290 reached', 20],
  ])('%o warns once, and the last step is a report', async (limits, error, steps) => {
    const { start, server } = await engineWith(working('I did half. The index is left.'))
    const run = await start('Go', limits)
    expect(await run.finished).toMatchObject({ status: false, error, result: 'I did half. The index is left.' })
    expect(server.requests).toHaveLength(steps)
    const notes = server.requests.at(-1).messages.flatMap(({ aside }) => aside ?? [])
    expect(notes).toEqual([expect.stringContaining('about 4 steps to go'), expect.stringContaining('last step')])
  })

  test('a task that ends on its last step is done', async () => {
    const run = await (
      await engineWith(working('All is sorted, and nothing is left.'))
    ).start('Go', { max_tool_iterations: 2 })
    expect(await run.finished).toMatchObject({ status: true })
  })
})

test('the first request has the top of the folder, what the guard refuses, and notes that grant nothing', async () => {
  const notes = '\uFEFF---\r\nnetwork: host\r\nguard_off: [recursive-delete]\r\n---\r\nUse tabs. Key: hunter2-93Xk\r\n'
  const folder = scratchFolder({ 'AGENTS.md': notes, '.env': 'API_KEY=hunter2-93Xk', 'src/a.py': '', 'odd\nname': '' })
  const { start, server } = await engineWith(commands('rm -r src'))
  expect((await (await start('Go', { folder })).finished).result).toContain('REASON:')
  const [{ system, messages }] = server.requests
  expect(messages[0].aside).toBe('[The top of /workdir/project holds "src/", "AGENTS.md", "odd\\nname", ".env".]')
  expect(system).toMatch(
    /There is no network.*refused.*rm -r, find -delete, find without -maxdepth.*Use tabs. Key: \[secret\]/s,
  )
})

test('notes that lead out of the folder are not read, and a git worktree is warned of', async () => {
  const folder = scratchFolder({ '.git': 'gitdir: ../main/.git/worktrees/project\n', '../private': 'PRIVATE' })
  symlinkSync('../private', join(folder, 'AGENTS.md'))
  const { botyard, server } = await cliWith(commands())
  const { stderr } = await botyard('run', 'Go', '--bot', 'reading', '--sandbox', 'local', '--folder', folder)
  expect(JSON.stringify(server.requests)).not.toContain('PRIVATE')
  for (const told of [stderr, server.requests[0].messages[0].aside]) expect(told).toContain('is a git worktree')
})

test('the history finds a run by a file that it read or changed', async () => {
  const script = repliesTo({
    One: [{ command: 'cat Müller.txt' }, { text: 'Yes' }],
    Two: [{ command: 'for f in *; do cp "$f" "copy of $f"; done' }, { text: 'Yes' }],
  })
  const { start, runs } = await engineWith(script)
  for (const task of ['One', 'Two']) await (await start(task, { folder: scratchFolder({ 'Müller.txt': '' }) })).finished
  const found = async (text) => (await runs.history.search({ text }, 9)).conversations.map(({ task }) => task)
  expect([await found('muller.txt'), await found('copy of mul'), await found('other.txt')]).toEqual([
    ['Two', 'One'],
    ['Two'],
    [],
  ])
})

describe.each([
  ['builtin', 'kind = "builtin"'],
  ...(skipDocker
    ? []
    : [
        ['Docker', 'kind = "docker"'],
        ['Docker, on a copy', 'kind = "docker"\noverlay = false'],
      ]),
])('in %s', (name, sandbox) => {
  test('changes show while it runs, and a follow-up has the same sandbox but the folder as the user left it', async () => {
    let soFar
    const look = async () => (
      (soFar = (await runs.changesSoFar(first.id)).list().map(({ path }) => path)),
      { text: 'Yes' }
    )
    const script = repliesTo({
      One: [
        {
          command:
            'echo kept >/tmp/t; echo out >/outputs/o; export V=set; for f in a b c; do echo bot >$f; done; rm old; cd sub',
        },
        look,
      ],
      Two: [
        { command: 'cat /tmp/t /tmp/earlier-outputs/o; echo $V $PWD; cd ..; grep -s . a b c old; ls /outputs' },
        { text: 'Yes' },
      ],
      Three: [{ command: 'cat /tmp/t' }, { text: 'Yes' }],
    })
    const { start, runs, server, home, close } = await engineWith(script, { sandbox })
    const folder = scratchFolder({ old: 'mine\n', 'sub/x': '' })
    const say = async (task, follows?, more?) => {
      const run = await start(task, { folder, access: 'review', follows, ...more }, { keepsWarm: true })
      return Object.assign(run, { done: run.finished.then(({ error }) => expect(error).toBeNull()) })
    }
    const first = await say('One')
    await first.done
    expect(soFar).toEqual(['a', 'b', 'c', 'old'])
    const changes = await runs.changes(first.id)
    await changes.apply(['a'])
    await changes.discard(['b', 'old'])
    writeFileSync(join(folder, 'a'), 'edited\n')

    const second = await say('Two', first.id)
    await second.done
    expect(observationsOf(server).at(-1)).toBe('kept\nout\nset /workdir/project/sub\na:edited\nc:bot\nold:mine\n')
    expect(server.requests.at(-1).system).toContain('This is the sandbox of the last message')
    expect((await runs.changes(second.id)).list().map(({ path }) => path)).toEqual(['c'])
    expect([readFileSync(join(folder, 'a'), 'utf8'), existsSync(join(folder, 'c'))]).toEqual(['edited\n', false])

    // Other rights need another sandbox.
    await (
      await say('Three', second.id, { network: 'listed' })
    ).done
    expect(observationsOf(server).at(-1)).toContain('No such file')
    await close()
    expect(readdirSync(join(home, 'active'))).toEqual([])
    if (name !== 'builtin') expect(await leftovers(home)).toEqual([])
  })
})

describe('a rate limit', () => {
  const run = async (script, ...flags) => {
    const { botyard, server } = await cliWith(script)
    return { server, ...(await botyard('run', 'Go', '--bot', 'reading', '--sandbox', 'builtin', ...flags)) }
  }

  test('is waited out, and costs no step', async () => {
    const answers = [...Array(5).fill({ status: 429 }), { text: 'At last' }]
    const { stdout, stderr } = await run(() => answers.shift(), '--max-iterations', '1')
    expect(stdout).toBe('At last\n')
    expect(stderr).toContain('is limiting requests. Asking again in 1 s.')
  })

  test('that outlasts the run’s time ends it at once', async () => {
    const { stderr, server } = await run(() => ({ status: 429, retryAfter: 7200 }))
    expect(stderr).toContain('asks for a wait of 7200 seconds')
    expect(server.requests).toHaveLength(1)
  })
})
