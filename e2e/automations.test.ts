import { appendFileSync, existsSync, readdirSync, readFileSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { expect, test } from 'vitest'
import { observationsOf } from './support/calls.ts'
import { cliWith, commands } from './support/cli.ts'
import { ensureBaseImage, leftovers, skipDocker } from './support/docker.ts'
import { answers, drawOrderForm } from './support/drawn-form.ts'
import type { Script } from './support/model-server.ts'
import { delegate, repliesTo } from './support/replies.ts'
import { scratchFolder, writeFiles } from './support/scratch.ts'

const PATIENCE = { timeout: 90_000, interval: 100 }
const SLOW = { timeout: 180_000 }
const clerk = (settings = '') => ({ 'agents/clerk.md': `---\ntools: [schedule]\n${settings}\n---\nYou are a clerk.` })
const schedule = (input: object) => ({ calls: [{ name: 'schedule', arguments: input }] })

async function workspace(script: Script, files: Record<string, string> = clerk()) {
  const cli = await cliWith(script, { files, sandbox: 'kind = "builtin"' })
  const folder = join(cli.home, 'automations', 'schedules')
  const names = () => readdirSync(folder).filter((name) => name.endsWith('.json'))
  const stored = () => names().map((name) => JSON.parse(readFileSync(join(folder, name), 'utf8')))
  /** As if nothing had run for days. No slot comes during a test. */
  function missSlots() {
    const timing = { kind: 'interval', seconds: 86_400, from: new Date(Date.now() - 3.5 * 86_400_000), timeZone: 'UTC' }
    stored().forEach((job, n) =>
      writeFileSync(join(folder, names()[n]), JSON.stringify({ ...job, timing, spentUntil: 0 })),
    )
  }
  async function daemon() {
    const started = cli.start('daemon')
    await expect.poll(() => started.output.stderr, PATIENCE).toContain('Running on')
    return started
  }
  const add = (...more: string[]) =>
    cli.botyard('schedules', 'add', 'Go', '--bot', 'clerk', '--every', '86400', ...more)
  const untilLast = (outcome: string) => expect.poll(() => stored()[0].last?.outcome, PATIENCE).toBe(outcome)
  return { ...cli, stored, missSlots, daemon, add, untilLast }
}

test('two daemons fire missed slots once in all, and the changes wait for review', SLOW, async () => {
  const { home, botyard, add, missSlots, daemon, untilLast } = await workspace(commands('echo hi > new.txt'))
  const folder = scratchFolder()
  expect((await add('--folder', folder)).stderr).toContain('Nothing is running')
  missSlots()
  const daemons = await Promise.all([daemon(), daemon()])
  await untilLast('done')
  daemons[0].child.kill('SIGINT')
  daemons[1].child.kill('SIGTERM')
  expect(await Promise.all(daemons.map(({ done }) => done))).toMatchObject(Array(2).fill({ status: 0, stdout: '' }))

  expect(
    readdirSync(join(home, 'runs')).filter((name) => existsSync(join(home, 'runs', name, 'events.jsonl'))),
  ).toHaveLength(1)
  const [job] = (await botyard('schedules', 'list', '--json')).json()
  expect(job.waiting).toMatchObject([{ runId: job.last.runId, changes: 1 }])
  expect(readdirSync(folder)).toEqual([])
  expect((await botyard('schedules', 'remove', job.id)).status).toBe(0)
  expect((await botyard('schedules', 'remove', job.id)).status).toBe(2)
})

test.skipIf(skipDocker)('a scheduled run in Docker leaves its changes for review, and no container', SLOW, async () => {
  await ensureBaseImage()
  const { home, botyard, add, missSlots, daemon, untilLast, stored } = await workspace(commands('uname > new.txt'))
  const folder = scratchFolder()
  await add('--folder', folder, '--sandbox', 'docker')
  missSlots()
  await daemon()
  await untilLast('done')
  await botyard('runs', 'apply', stored()[0].last.runId)
  expect(readFileSync(join(folder, 'new.txt'), 'utf8')).toBe('Linux\n')
  expect(await leftovers(home)).toEqual([])
})

test('a slot whose daemon was killed is closed by another, and not run again', SLOW, async () => {
  const { server, stored, add, missSlots, daemon, untilLast } = await workspace(() => ({ hang: true }))
  await add()
  missSlots()
  const first = await daemon()
  await expect.poll(() => server.requests.length, PATIENCE).toBe(1)
  const second = await daemon()
  first.child.kill('SIGKILL')
  await untilLast('interrupted')
  second.child.kill()
  expect((await second.done).stderr).not.toContain('started run')
  expect(stored()[0].running).toBeUndefined()
})

test('the daemon denies an approval at once, and refuses a bot that has gained a folder', SLOW, async () => {
  const asking = clerk('ask_before_commands: true')
  const { home, server, stored, add, missSlots, daemon, untilLast } = await workspace(commands('echo hi'), asking)
  await add()
  missSlots()
  const first = await daemon()
  await untilLast('done')
  first.child.kill()
  await first.done
  expect(readFileSync(join(home, 'runs', stored()[0].last.runId, 'events.jsonl'), 'utf8')).toContain('"allowed":false')

  writeFiles(home, clerk(`folder: ${scratchFolder()}`))
  missSlots()
  const second = await daemon()
  await untilLast('failed')
  second.child.kill()
  await second.done
  expect(stored()[0].last.problem.code).toBe('schedule-outgrown')
  expect(server.requests).toHaveLength(2)
})

test("a bot's job has its limits, is hidden from other bots, and cannot multiply", SLOW, async () => {
  const create = schedule({ action: 'create', content: 'Multiply', recurrence_cron_expression: '0 9 * * *' })
  let id = ''
  const script: Script = ({ turn, lastObservation, messages: [{ text }] }) => {
    if (turn > 0) return { text: lastObservation }
    return text === 'Cancel' ? schedule({ action: 'cancel', job_id: id }) : create
  }
  const { botyard, server, stored, missSlots, daemon, untilLast } = await workspace(script)
  const folder = scratchFolder()
  const limits = ['--folder', folder, '--access', 'read-only', '--max-iterations', '3']
  const { stdout } = await botyard('run', 'Plan', '--bot', 'clerk', ...limits)
  expect(stdout).toMatch(/Every day at 09:00.*Nothing is running/s)
  expect(stored()[0].request.overrides).toMatchObject({
    folder,
    access: 'read-only',
    network: 'none',
    max_tool_iterations: 3,
  })

  missSlots()
  const running = await daemon()
  await untilLast('done')
  running.child.kill()
  await running.done
  expect(server.requests.at(-1).lastObservation).toContain('cannot make schedules')

  id = /Scheduled (\w+)/.exec(stdout)[1]
  expect((await botyard('run', 'Cancel', '--bot', 'assistant')).stdout).toContain('You have no schedule')
  expect((await botyard('run', 'Cancel', '--bot', 'clerk')).stdout).toContain('Cancelled')
  expect(stored()).toEqual([])
})

test('a job made in a chat answers there, and a child has no schedule tool', SLOW, async () => {
  const channel = `export function register(mb) {
    mb.addChannel('pager', (host) => ({
      start: () => void host.publish({ chatId: '7', text: 'Remind me' }),
      stop() {},
      deliver: ({ chatId, text }) => mb.logger.info('To', chatId, text),
    }))
  }`
  const script = repliesTo({
    'Remind me': [
      delegate('Help'),
      schedule({ action: 'create', content: 'Ring', delay_seconds: 1 }),
      { text: 'Set.' },
    ],
    Help: [{ text: 'Helped.' }],
    Ring: [{ text: 'It is time.' }],
  })
  const { home, server, stored, daemon } = await workspace(script, { 'pager.mjs': channel })
  appendFileSync(join(home, 'config.toml'), '[extensions]\nmodules = ["./pager.mjs"]\n[channels.pager]\n')
  const running = await daemon()
  await expect.poll(() => running.output.stderr, PATIENCE).toContain('To 7 It is time.')
  running.child.kill()
  await running.done
  expect(stored()[0].madeBy.chat).toEqual({ channel: 'pager', id: '7' })
  expect(server.requests.slice(0, 2).map(({ tools }) => tools.includes('schedule'))).toEqual([true, false])
})

test("the daemon reads a watched folder into its template's table", SLOW, async () => {
  const { botyard, daemon } = await workspace(commands())
  const own = scratchFolder({ 'blank.pdf': await drawOrderForm() })
  const scans = scratchFolder({ 'broken.pdf': '%PDF-1.7', 'order.pdf': await drawOrderForm(answers) })
  await botyard('forms', 'extract', join(own, 'blank.pdf'), '--out', own)
  await botyard('forms', 'templates', 'save', 'Order', join(own, 'blank.json'))
  const id = (await botyard('watch', 'add', scans, '--template', 'Order')).stdout.trim()
  const running = await daemon()
  await expect.poll(() => running.output.stderr, PATIENCE).toMatch(/Could not read broken\.pdf.*Read order\.pdf/s)
  running.child.kill()
  expect((await running.done).status).toBe(0)
  await botyard('watch', 'export', id, join(own, 'table.csv'))
  expect(readFileSync(join(own, 'table.csv'), 'utf8')).toMatch(new RegExp(`\norder\\.pdf,.*${answers.Company_name}`))
})

test('a watched folder starts its bot for each new file, which is all that the bot sees', SLOW, async () => {
  const { botyard, daemon, server } = await workspace(commands('ls'))
  const scans = scratchFolder({ 'old.pdf': await drawOrderForm() })
  await botyard('watch', 'add', scans, '--template', 'auto', '--task', 'Sum it up')
  writeFileSync(join(scans, 'new.pdf'), await drawOrderForm(answers))
  const running = await daemon()
  await expect.poll(() => running.output.stderr, PATIENCE).toMatch(/new\.pdf started run.*Read old\.pdf/s)
  expect(observationsOf(server)).toEqual(['new.pdf\n'])
  expect((await botyard('runs', 'list', '--json')).json()).toHaveLength(1)
})
