import { existsSync, readdirSync, readFileSync } from 'node:fs'
import { join } from 'node:path'
import { beforeAll, describe, expect, test, vi } from 'vitest'
import { cliWith } from './support/cli.ts'
import { ensureBaseImage, leftovers, skipDocker } from './support/docker.ts'
import { delegate, observationsOf, repliesTo } from './support/replies.ts'
import { scratchFolder } from './support/scratch.ts'

const done = { text: 'Done.' }
const bot = (settings: string) => `---\n${settings}\n---\nDo as you are asked.\n`
const prices = '[models."openai/scripted"]\ninput_price = 1000\noutput_price = 2000'

async function bossWith(replies, options = {}) {
  const cli = await cliWith(repliesTo(replies), options)
  const boss = (...args: string[]) => cli.botyard('run', 'Go', '--bot', 'boss', '--json', ...args)
  const show = async (run) => (await cli.botyard('runs', 'show', run.json().runId, '--json')).json()
  return { ...cli, boss, show, told: (task: string) => observationsOf(cli.server, task) }
}
const builtin = ['--sandbox', 'builtin']

test('with 50 allowed and 30 spent, the next child gets 19, and the last is kept for the report', async () => {
  const endless = Array(50).fill({ command: 'true' })
  const report = { text: 'Not done: both ran out.' }
  const Go = [delegate('First', { max_iterations: 28 }), delegate('Second', { max_iterations: 99 }), report]
  const { boss, show, server, told } = await bossWith({ Go, First: endless, Second: endless })
  const run = await boss(...builtin, '--max-iterations', '50')
  expect(run.json()).toMatchObject({ status: false, error: 'Max iterations 50 reached', result: report.text })
  expect(server.requests).toHaveLength(50)
  expect(told('Go')[0]).toMatch(/Max iterations 28 reached.*left.*: 21/s)
  const state = await show(run)
  const children = state.steps.filter(({ kind }) => kind === 'child')
  expect(children.map(({ child, tally }) => [child.maxIterations, tally.iterations])).toEqual([
    [28, 28],
    [19, 19],
  ])
  expect(state).toMatchObject({ cost: null, unpriced: true })
  expect(run.stderr).toContain('cost unknown')
})

test("a child's cost counts against the run's, and a limit on an unknown price is refused", async () => {
  const replies = { Go: [delegate('Part')], Part: Array(9).fill({ command: 'true' }) }
  const { boss, show, server } = await bossWith(replies, { sandbox: prices })
  const run = await boss(...builtin, '--max-cost', '0.07')
  expect(run.json().error).toBe('Max cost $0.07 reached')
  expect(server.requests).toHaveLength(4)
  expect((await show(run)).cost).toBeCloseTo(0.08)

  const unpriced = await boss(...builtin, '--max-cost', '1', '--model', 'openai/home-made')
  expect([unpriced.status, unpriced.json().error]).toEqual([2, expect.stringContaining('is unknown')])
})

test("a specialist's own time limit ends it alone, and a stop ends the tree", async () => {
  const Go = [delegate('Slow', { bot: 'hasty' }), { command: 'echo alive' }, delegate('Middle')]
  const replies = { Go, Slow: [{ command: 'sleep 100' }], Middle: [delegate('Leaf')], Leaf: [{ hang: true }] }
  const files = { 'agents/hasty.md': bot('timeout_seconds: 1') }
  const { start, server, told, show } = await bossWith(replies, { files })
  const { child, done } = start('run', 'Go', '--bot', 'boss', '--json', ...builtin)
  await vi.waitFor(() => expect(server.requests.at(-1).messages[0].text).toBe('Leaf'), 40_000)
  child.kill('SIGINT')
  const run = await done
  expect(told('Go')).toEqual([expect.stringContaining('Timeout of 1 seconds reached'), 'alive\n'])
  expect(server.requests.at(-1).messages[0].text).toBe('Leaf')
  const { status, steps } = await show(run)
  expect([status, steps.some(({ open }) => open)]).toEqual(['stopped', false])
})

test('a specialist gets no key, copy, freedom from the guard or right to write that its parent lacks', async () => {
  const files = {
    'tools/keyed.yaml': 'name: keyed\nusage_instructions_to_llm: Use it.\nenv_variables: [SOME_TOKEN]\n',
    'agents/keyholder.md': bot('tools: [keyed]'),
    'tools/nosy.yaml':
      'name: nosy\nusage_instructions_to_llm: Use it.\nfiles_to_copy: [{ src: ../config.toml, dest: /x }]\n',
    'agents/nosy.md': bot('tools: [nosy]'),
    'agents/copier.md': bot('copy: [{ src: ../config.toml, dest: /data/ }]'),
    'agents/wild.md': bot('access: read-write\nguard_off: [recursive-delete]\ndelegates: ["*"]'),
    'agents/lead.md': bot('access: read-only\ndelegates: [wild]'),
    'agents/greedy.md': bot('delegates: [keyholder]'),
  }
  const Wild = [{ command: 'echo x > new.txt' }, { command: 'rm -rf docs' }, delegate('More', { bot: 'writing' }), done]
  const Go = [delegate('Wild', { bot: 'wild' }), delegate('Keys', { bot: 'keyholder' }), done]
  const { botyard, boss, told } = await bossWith({ Go, Wild }, { files, env: { SOME_TOKEN: 'token-value' } })
  const folder = scratchFolder({ 'docs/a.txt': 'a' })

  expect((await botyard('run', 'Go', '--bot', 'lead', '--folder', folder, ...builtin)).status).toBe(0)
  expect(readdirSync(folder)).toEqual(['docs'])
  expect(told('Wild').slice(1)).toEqual([
    expect.stringContaining('REASON:'),
    expect.stringContaining('cannot delegate'),
  ])

  const everyone = await boss(...builtin)
  expect(everyone.stderr).toMatch(
    /"copier" is left out.*config.toml.*"keyholder" is left out.*SOME_TOKEN.*"nosy" is left out/s,
  )
  expect(told('Go')[1]).toContain('cannot delegate to "keyholder"')
  const named = await botyard('run', 'Go', '--bot', 'greedy', ...builtin)
  expect([named.status, named.stderr]).toEqual([2, expect.stringContaining('more access')])
})

describe.each(skipDocker ? ['builtin'] : ['builtin', 'docker'])('in the %s sandbox', (sandbox) => {
  if (sandbox === 'docker') beforeAll(ensureBaseImage)

  test('a read-only child sees the changes under review, changes nothing, and hands back files', async () => {
    const Look = [
      { command: 'cat new.txt; ls; echo bad > new.txt; echo seen >> /outputs/report.txt' },
      { text: 'Fine.' },
    ]
    const Go = [
      { command: 'echo draft > new.txt; rm old.txt; echo mine > /outputs/report.txt' },
      delegate('Look', { bot: 'reading' }),
      { command: 'cat new.txt /outputs/report.txt' },
      done,
    ]
    const { boss, told, home } = await bossWith({ Go, Look })
    const run = await boss('--sandbox', sandbox, '--folder', scratchFolder({ 'old.txt': 'old' }), '--access', 'review')
    expect(run.json()).toMatchObject({ status: true })
    expect(told('Look')).toEqual(['draft\nnew.txt\n'])
    expect(told('Go').slice(1)).toEqual([expect.stringMatching(/^Fine\./), 'draft\nmine\nseen\n'])
    if (sandbox === 'docker') expect(await leftovers(home)).toEqual([])
  })

  test("a specialist's tool is set up only when it is called, and one that fails harms no other", async () => {
    const tool = (name, list) => `name: ${name}\nusage_instructions_to_llm: Use it.\n${list}\n`
    const files = {
      'tools/broken.yaml': tool('broken', 'verify_commands: ["false"]'),
      'tools/index.yaml': tool('index', 'setup_commands: ["echo made >> index.txt"]'),
      'agents/unlucky.md': bot('tools: [broken]'),
      'agents/indexer.md': bot('tools: [index]'),
    }
    const index = delegate('Index', { bot: 'indexer' })
    const Go = [
      { command: 'ls' },
      index,
      index,
      { command: 'cat index.txt' },
      delegate('Try', { bot: 'unlucky' }),
      done,
    ]
    const { boss, told } = await bossWith({ Go, Index: [done] }, { files })
    const run = await boss('--sandbox', sandbox, '--folder', scratchFolder())
    expect([run.status, run.stderr]).toEqual([0, expect.stringContaining('goes on without it')])
    expect([told('Go')[0], ...told('Go').slice(3)]).toEqual([
      '[No output]',
      'made\n',
      expect.stringContaining('"broken" failed'),
    ])
  })

  test('a child loads a skill, whose script runs and whose hidden files stay behind', async () => {
    const files = {
      'skills/count/SKILL.md': '---\nname: count\ndescription: Counts.\n---\nRun the script.',
      'skills/count/scripts/to two.sh': 'echo 1 2',
      'skills/count/.env': 'KEY=1',
    }
    const load = { calls: [{ name: 'activate_skill', arguments: { name: 'count' } }] }
    const Count = [load, load, { command: 'cd /tmp/skills/count; ls -A; bash scripts/*.sh' }, done]
    const { boss, told } = await bossWith({ Go: [delegate('Count'), done], Count }, { files })
    await boss('--sandbox', sandbox)
    expect(told('Count').slice(1)).toEqual([expect.stringContaining('count/scripts/to two.sh'), 'scripts\n1 2\n'])
  })

  test('changes by children under review wait for the user, though the Boss writes directly', async () => {
    const replies = {
      Go: [delegate('One', { bot: 'careful' }), delegate('Two', { bot: 'careful' }), done],
      One: [{ command: 'echo 1 > a.txt' }, done],
      Two: [{ command: 'echo 2 >> a.txt; echo b > b.txt' }, done],
      Next: [done],
      Last: [delegate('Three', { bot: 'careful' }), done],
      Three: [{ command: 'echo 3 >> a.txt' }, done],
    }
    const { boss, botyard } = await bossWith(replies, { files: { 'agents/careful.md': bot('access: review') } })
    const folder = scratchFolder()
    const place = ['--sandbox', sandbox, '--folder', folder, '--access', 'read-write']
    const run = await boss(...place)
    const { runId } = run.json()
    expect(run.stderr).toContain('Changes to review: 2')
    const follow = async (task, id) =>
      (await botyard('run', task, '--bot', 'boss', '--follows', id, '--json', ...place)).json().runId
    const lastId = await follow('Last', await follow('Next', runId))
    expect(readdirSync(folder)).toEqual([])
    await botyard('runs', 'apply', lastId)
    expect([readFileSync(join(folder, 'a.txt'), 'utf8'), existsSync(join(folder, 'b.txt'))]).toEqual([
      '1\n2\n3\n',
      true,
    ])
  })
})

describe.skipIf(skipDocker)('in Docker', () => {
  beforeAll(ensureBaseImage)

  test('a specialist shares the sandbox, with its own model and a tool that was installed up front', async () => {
    const files = {
      'tools/shout.yaml': `name: shout\nusage_instructions_to_llm: Run shout.\ninstall_commands:\n  - ln -s /usr/bin/tr /usr/local/bin/shout\n`,
      'agents/loud.md': bot('description: Shouts.\nmodel: anthropic/other\ntools: [shout]'),
    }
    const Go = [{ command: 'echo hi > /tmp/x; cd /tmp' }, delegate('Shout', { bot: 'loud' }), { command: 'pwd' }, done]
    const Shout = [{ command: 'pwd; shout a-z A-Z < /tmp/x; cd /' }, done]
    const { boss, told, server, show } = await bossWith({ Go, Shout }, { files })
    const run = await boss('--folder', scratchFolder())
    expect(told('Shout')).toEqual(['/workdir/project\nHI\n'])
    expect(told('Go')[2]).toBe('/tmp\n')
    expect(server.wire.map(({ body }) => body.model).join(' ')).toBe('scripted scripted other other scripted scripted')
    expect(server.requests[0].system).toContain('- loud: Shouts.')
    expect(server.requests.map(({ system }) => system.includes('Run shout.')).slice(1, 3)).toEqual([false, true])
    const installs = (await show(run)).steps.filter(({ preparation }) => preparation?.tool === 'shout')
    expect(installs.map(({ depth }) => depth)).toEqual([0])
  })

  test.each([true, false])(
    'with overlay %s, a child without the network has its own sandbox, and its changes come back',
    async (overlay) => {
      const whichNetwork = 'readlink /proc/self/ns/net'
      const Go = [
        { command: `echo a > added.txt; echo s > scrap.txt; echo bad > kept.txt; rm back.txt; ${whichNetwork}` },
        delegate('Edit', { bot: 'writing' }),
        done,
      ]
      const Edit = [
        {
          command: `echo more >> added.txt; rm scrap.txt old.txt; echo k | tee kept.txt > back.txt; mkdir cache; touch cache/f; chmod 555 cache; ${whichNetwork}`,
        },
        done,
      ]
      const files = { 'agents/lead.md': bot('delegates: [writing]\nnetwork: host') }
      const { botyard, told } = await bossWith({ Go, Edit }, { files, sandbox: `overlay = ${overlay}` })
      const folder = scratchFolder({ 'old.txt': 'old', 'kept.txt': 'k\n', 'back.txt': 'k\n' })
      const { runId } = (await botyard('run', 'Go', '--bot', 'lead', '--folder', folder, '--json')).json()
      expect(told('Edit')[0]).toMatch(/^net:/)
      expect(told('Edit')[0]).not.toBe(told('Go')[0])
      const changes = (await botyard('runs', 'changes', runId, '--json')).json()
      expect(changes.map(({ path, change }) => `${change} ${path}`)).toEqual([
        'added added.txt',
        'added cache/f',
        'deleted old.txt',
      ])
      await botyard('runs', 'apply', runId, 'added.txt')
      expect(readFileSync(join(folder, 'added.txt'), 'utf8')).toBe('a\nmore\n')
    },
  )
})
