import { appendFileSync, existsSync, readdirSync, readFileSync, symlinkSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { retryBatch, runBatch } from 'botyard'
import papa from 'papaparse'
import { expect, onTestFinished, test, vi } from 'vitest'
import { quote } from '../src-main/platform/escape.ts'
import { cliWith, commands } from './support/cli.ts'
import { ensureBaseImage, leftovers, skipDocker } from './support/docker.ts'
import type { Conversation, Script } from './support/model-server.ts'
import { contentOf, scratchFolder } from './support/scratch.ts'
import { skipSsh, startSshd } from './support/sshd.ts'

const PATIENCE = { timeout: 60_000 }
/** Each scripted reply then costs two cents. */
const PRICES = '[models."openai/scripted"]\ninput_price = 1000\noutput_price = 2000'

const numbered = (count: number) => Object.fromEntries(Array.from({ length: count }, (_, n) => [`${n + 1}`, 'x']))
const itemOf = ({ messages }: Conversation) => messages[0].text
const statusesOf = ({ items }) => items.map(({ status }) => status).join(' ')

async function batchWith(script: Script, files: Record<string, string>, options = {}) {
  const cli = await cliWith(script, { sandbox: `kind = "builtin"\n${PRICES}`, ...options })
  const folder = scratchFolder(files)
  const args = (...more: string[]) => [
    'batch',
    '{item}',
    '--bot',
    'writing',
    '--folder',
    folder,
    '--each',
    'file',
    ...more,
  ]
  const latestId = async () => (await cli.botyard('batch', 'list', '--json')).json()[0].id
  return { ...cli, folder, args, latestId, batch: (...more: string[]) => cli.botyard(...args('--json', ...more)) }
}

test('a bot sees only its file, and the changes of all are reported, applied and undone', async () => {
  const odd = ['$& `x` "é".txt', '-rf.txt', '=1+1.txt', 'a2.txt', 'a10.txt', 'two\nlines.txt']
  const files = {
    ...Object.fromEntries(odd.map((name) => [name, 'old\n'])),
    '.hidden.txt': '',
    'keep.md': 'mine',
    'sub.txt/x': '',
  }
  const script: Script = (conversation) => {
    const file = quote(`./${itemOf(conversation)}`)
    const stray = itemOf(conversation) === 'a2.txt' ? 'echo lost > keep.md' : ''
    return commands(`ls -A | grep -c txt; echo new > ${file}; echo n > ${file}.note; echo o > /outputs/o; ${stray}`)(
      conversation,
    )
  }
  const { botyard, batch, folder, server } = await batchWith(script, files)
  symlinkSync('keep.md', join(folder, 'link.txt'))
  const out = join(scratchFolder(), 'result.csv')
  const ran = await batch('--match', '*.txt', '--access', 'review', '--out', out)
  const { batchId, items, spent } = ran.json()
  expect(ran.status).toBe(0)
  expect(items.map(({ item }) => item).toSorted()).toEqual(odd.toSorted())
  expect(new Set(server.requests.map(itemOf))).toEqual(new Set(odd))
  expect(items.map(({ result }) => result)).toEqual(odd.map(() => '1\n'))
  expect(spent).toMatchObject({ iterations: 12, tokens: 180, cost: 0.24 })
  expect(items[4]).toMatchObject({
    item: 'a10.txt',
    changes: [
      { path: 'a10.txt', change: 'modified', state: 'pending' },
      { path: 'a10.txt.note', change: 'added', state: 'pending' },
    ],
  })
  expect(readFileSync(items[4].outputs[0], 'utf8')).toBe('o\n')
  const rows = papa.parse(readFileSync(out, 'utf8'), { header: true, skipEmptyLines: true }).data
  expect(rows.map(({ item }) => item)).toEqual(items.map(({ item }) => item.replace(/^[-=]/, "'$&")))
  expect((await botyard('batch', 'show', batchId)).stdout).toContain('## `` $& `x` "é".txt ``: done')

  const contents = () => [...odd, 'keep.md'].map((name) => readFileSync(join(folder, name), 'utf8')).join('')
  expect(contents()).toBe(`${'old\n'.repeat(6)}mine`)
  const applied = await botyard('batch', 'apply', batchId, '--json')
  expect(applied.json().done).toHaveLength(12)
  expect(applied.json().skipped).toEqual([
    { path: 'keep.md', reason: 'It would replace a file that the bot never saw.' },
  ])
  expect(contents()).toBe(`${'new\n'.repeat(6)}mine`)
  expect((await botyard('batch', 'delete', batchId)).status).toBe(2)
  await botyard('batch', 'undo', batchId)
  expect(contents()).toBe(`${'old\n'.repeat(6)}mine`)
  await botyard('batch', 'delete', batchId, '--force')
  expect((await botyard('runs', 'list', '--json')).json()).toEqual([])
})

test('as many items run at once as are allowed, and no more', async () => {
  const held: (() => void)[] = []
  const { batch, botyard } = await batchWith(async ({ turn }) => {
    if (turn === 0) return { command: 'true' }
    await new Promise<void>((release) => held.push(release) === 3 && held.splice(0).forEach((each) => each()))
    return { text: 'Done' }
  }, numbered(6))
  expect((await batch('--concurrency', '3')).status).toBe(0)
  const runs = (await botyard('runs', 'list', '--json')).json()
  const goingAt = (time: number) => runs.filter(({ startedAt, finishedAt }) => startedAt <= time && time < finishedAt)
  expect(Math.max(...runs.map(({ startedAt }) => goingAt(startedAt).length))).toBe(3)
})

test('the items share one budget, which a resume adds to without paying for a step twice', async () => {
  const { batch, botyard, server } = await batchWith(commands('true', 'true'), numbered(4))
  const first = await batch('--concurrency', '2', '--total-iterations', '5')
  const { batchId } = first.json()
  expect([first.status, first.json().status, server.requests.length]).toEqual([1, 'out-of-budget', 5])
  expect(first.json().counts).toMatchObject({ failed: 0, running: 0 })
  expect((await botyard('batch', 'resume', batchId)).status).toBe(2)

  const resume = async (...more: string[]) => (await botyard('batch', 'resume', batchId, '--json', ...more)).json()
  const second = await resume('--total-iterations', '99', '--total-cost', '0.15')
  expect(second.status).toBe('out-of-budget')
  expect(second.spent.cost).toBeGreaterThanOrEqual(0.15)
  expect(second.spent.cost).toBeLessThan(0.15 + 2 * 0.02)
  expect(await resume('--total-cost', '1')).toMatchObject({ status: 'done', spent: { iterations: 12, cost: 0.24 } })
  expect(server.requests).toHaveLength(12)
})

test('after kill -9, no finished item is done again, and what was spent still counts', async () => {
  let hangs = true
  const script: Script = (conversation) =>
    hangs && itemOf(conversation) === '3' && conversation.turn === 1
      ? { hang: true }
      : commands('echo hi > $(ls).new')(conversation)
  const { start, botyard, args, server, home, folder, latestId } = await batchWith(script, numbered(4))
  const killed = start(...args('--concurrency', '1'))
  await vi.waitFor(() => expect(server.requests).toHaveLength(6), PATIENCE)
  const id = await latestId()
  expect(await botyard('batch', 'resume', id)).toMatchObject({
    status: 2,
    stderr: expect.stringContaining('still going'),
  })
  killed.child.kill('SIGKILL')
  await killed.done
  hangs = false

  // As if the second item's run had finished just before the crash, and the next line was half written.
  const log = join(home, 'batches', id, 'events.jsonl')
  writeFileSync(log, readFileSync(log, 'utf8').replace(/^.*"item.ended".*"item":1,.*$/m, ''))
  expect(readFileSync(log, 'utf8').match(/item.ended/g)).toHaveLength(1)
  appendFileSync(log, '{"type":"item.en')
  const shown = (await botyard('batch', 'show', id, '--json')).json()
  expect([shown.status, statusesOf(shown), shown.spent.cost]).toEqual(['interrupted', 'done done waiting waiting', 0.1])

  const resumed = await botyard('batch', 'resume', id, '--json')
  expect([resumed.status, resumed.json().spent.cost]).toEqual([0, 0.16])
  expect(server.requests.slice(6).map(itemOf)).toEqual(['3', '4', '4'])
  expect(resumed.json().items.map(({ changes }) => changes.length)).toEqual([1, 1, 1, 1])
  // The writing bot's changes need no review.
  expect(readdirSync(folder).filter((name) => name.endsWith('.new'))).toHaveLength(4)

  const file = join(home, 'batches', id, 'batch.json')
  writeFileSync(file, '{"version":99}')
  expect((await botyard('batch', 'delete', id, '--force')).stderr).toContain('newer Botyard')
  expect(readFileSync(file, 'utf8')).toBe('{"version":99}')
})

test('a mistake that would fail every item is met once, and leaves them waiting', async () => {
  const { batch, botyard, server, home } = await batchWith(() => ({ status: 401, error: 'Bad key' }), numbered(5), {
    env: { DOCKER_HOST: `unix://${join(scratchFolder(), 'no-docker.sock')}` },
  })
  for (const [flags, complaint] of [
    [['--bot', 'nobody'], 'nobody'],
    [['--match', '*.pdf'], 'no files that match'],
    [['--model', 'openai/home-made', '--total-cost', '1'], 'price of openai/home-made is unknown'],
    [['--out', join(home, 'none', 'result.csv')], 'cannot be written'],
    [['--folder', scratchFolder(numbered(5001))], 'more than 5,000 files'],
  ] as const) {
    expect(await batch(...flags)).toMatchObject({ status: 2, stderr: expect.stringContaining(complaint) })
  }
  expect(readdirSync(join(home, 'batches'))).toEqual([])

  for (const ran of [await batch('--sandbox', 'docker'), await batch()]) {
    expect([ran.status, ran.json().status, ran.json().counts.waiting]).toEqual([1, 'failed', 5])
    expect(ran.stderr.match(/^Error/gm)).toHaveLength(1)
  }
  expect(server.requests).toHaveLength(1)
  expect((await botyard('runs', 'list', '--json')).json()).toHaveLength(2)
})

test('the library retries only the failures, and a batch out of time stops', async () => {
  let broken = true
  const script: Script = (conversation) => {
    if (itemOf(conversation) === 'Hang') return { hang: true }
    return broken && itemOf(conversation) === 'b'
      ? { status: 400, error: 'No' }
      : commands('ls; touch made')(conversation)
  }
  const { home, server, folder } = await batchWith(script, { 'a/1': '', 'b/2': '', 'c/3': '', file: '' })
  for (const [name, value] of Object.entries(server.env)) vi.stubEnv(name, value)
  const options = { home, folder, bot: 'writing', each: 'folder', access: 'read-write' } as const
  const first = await runBatch('{item}', options)
  expect([first.status, statusesOf(first)]).toEqual(['failed', 'done failed done'])

  broken = false
  const asked = server.requests.length
  const second = await retryBatch(first.batchId, { home })
  expect(second.items.map(({ result }) => result)).toEqual(['1\n', '2\n', '3\n'])
  expect(server.requests.slice(asked).map(itemOf)).toEqual(['b', 'b'])
  expect(existsSync(join(folder, 'b', 'made'))).toBe(true)

  const late = await runBatch('Hang', { ...options, budget: { seconds: 0.2 } })
  expect([late.status, late.counts.waiting]).toEqual(['out-of-budget', 3])
})

test('questions of items at work together are put one at a time', async () => {
  const { start, args } = await batchWith(commands('echo ran'), numbered(3))
  const { child, done } = start(...args('--ask-before-commands', '--json'))
  child.stdin.end('y\nn\ny\n')
  const { stderr, json } = await done
  const order = [...stderr.matchAll(/(\d)\n\$ echo ran/g)].map(([, item]) => item)
  expect(order.map((item) => json().items[item - 1].result === 'ran\n')).toEqual([true, false, true])
})

test.skipIf(skipDocker)('on Docker, a tool is installed once, and Ctrl+C leaves nothing behind', async () => {
  await ensureBaseImage()
  let hangs = true
  const work = commands('ls; mkdir sub; cat /stamp > sub/$(ls -p | grep -v /).new', 'ls')
  const script: Script = (conversation) => (hangs && conversation.turn === 1 ? { hang: true } : work(conversation))
  const { start, botyard, args, server, home, folder, latestId } = await batchWith(script, {
    ...numbered(3),
    'sub/mine': '',
  })
  const tool = join(home, 'stamp.yaml')
  const install = `echo ${crypto.randomUUID()} > /stamp`
  writeFileSync(
    tool,
    `name: stamp\ntool_type: internal\ndescription: A stamp\nusage_instructions_to_llm: None\ninstall_commands: ["${install}"]\n`,
  )
  const stopped = start(...args('--sandbox', 'docker', '--tool', tool, '--access', 'review'))
  await vi.waitFor(() => expect(server.requests).toHaveLength(6), PATIENCE)
  stopped.child.kill('SIGINT')
  expect(await stopped.done).toMatchObject({ status: 1, stdout: expect.stringContaining('Status: stopped') })
  expect([await leftovers(home), readdirSync(join(home, 'active'))]).toEqual([[], []])
  const logs = readdirSync(join(home, 'runs')).map((run) =>
    readFileSync(join(home, 'runs', run, 'events.jsonl'), 'utf8'),
  )
  expect(logs.filter((log) => log.includes(install))).toHaveLength(1)

  hangs = false
  const id = await latestId()
  const { items } = (await botyard('batch', 'resume', id, '--json')).json()
  expect(items.map(({ result }) => result)).toEqual(['1\nsub\n', '2\nsub\n', '3\nsub\n'])
  expect((await botyard('batch', 'apply', id)).status).toBe(0)
  expect(readdirSync(join(folder, 'sub')).sort()).toEqual(['1.new', '2.new', '3.new', 'mine'])
  expect(await leftovers(home)).toEqual([])
})

test.skipIf(skipSsh)('when the host goes, the items wait for it, and a resume repeats no step', async () => {
  const sshd = await startSshd()
  onTestFinished(() => sshd.stop())
  let hasDropped = false
  const script: Script = (conversation) => {
    if (itemOf(conversation) === '2' && conversation.turn === 1 && !hasDropped) sshd.setReachable(!(hasDropped = true))
    return commands(`printf y >>${itemOf(conversation)}`, 'true')(conversation)
  }
  const { batch, botyard, folder } = await batchWith(script, numbered(4), {
    sandbox: `kind = "ssh"\n${sshd.toml}`,
    env: { SSH_AUTH_SOCK: '' },
  })
  const cut = (await batch('--access', 'read-write', '--concurrency', '1')).json()
  expect(statusesOf(cut)).toBe('done waiting waiting waiting')
  sshd.setReachable(true)
  expect((await botyard('batch', 'resume', cut.batchId)).status).toBe(0)
  expect(Object.values(contentOf(folder))).toEqual(['xy', 'xy', 'xy', 'xy'])
})
