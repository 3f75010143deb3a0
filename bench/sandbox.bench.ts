import { execFile } from 'node:child_process'
import { mkdirSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { finished } from 'node:stream/promises'
import { promisify } from 'node:util'
import { beforeAll, expect, onTestFinished, test, vi } from 'vitest'
import { cliWith, commands } from '../e2e/support/cli.ts'
import { baseImage, dockerClient, ensureBaseImage, leftovers } from '../e2e/support/docker.ts'
import { openDocker, started } from '../e2e/support/environments.ts'
import { scratchFolder } from '../e2e/support/scratch.ts'
import { requestFrom } from '../src-main/contract/run-request.ts'
import { emptyRun, reduceRun } from '../src-main/contract/run-state.ts'
import { openEngine } from '../src-main/engine.ts'
import { median, medians, report, timed } from './figures.ts'

const ROUNDS = 25
const dockerRun = () => timed(() => promisify(execFile)('docker', ['run', '--rm', baseImage, 'true']))

beforeAll(ensureBaseImage)

async function engineWith(script = commands()) {
  const { home, server } = await cliWith(script)
  for (const [name, value] of Object.entries(server.env)) vi.stubEnv(name, value)
  const engine = openEngine(home)
  onTestFinished(() => engine.close())
  return engine
}

function largeFolder() {
  const folder = scratchFolder()
  for (let group = 0; group < 100; group++) {
    mkdirSync(join(folder, `${group}`))
    for (let file = 0; file < 1000; file++) writeFileSync(join(folder, `${group}/${file}.txt`), 'text')
  }
  return folder
}

test('ready for the first command', async () => {
  const engine = await engineWith()
  const small = { bot: 'writing', sandbox: 'docker', folder: scratchFolder({ 'a.txt': 'text' }) }
  const large = { bot: 'reading', sandbox: 'docker', folder: largeFolder() }

  async function untilReady(request) {
    let readyAt
    const onEvent = ({ type }) => type === 'sandbox.ready' && (readyAt = performance.now())
    const start = performance.now()
    const result = await (await engine.runs.start(requestFrom({ ...request, task: 'Start' }), { onEvent })).finished
    expect(result.error).toBeNull()
    return readyAt - start
  }
  const { baseline, readWrite, readOnly, autoApply, warm } = await medians(ROUNDS, {
    baseline: dockerRun,
    readWrite: () => untilReady({ ...small, access: 'read-write' }),
    readOnly: () => untilReady(large),
    autoApply: () => untilReady({ ...large, bot: 'writing' }),
    warm: () => engine.runs.warm(requestFrom(large)).then(() => untilReady(large)),
  })
  report({ name: 'Ready for the first command, read-write', value: readWrite, baseline, atMost: 1.25 })
  report({ name: 'The same, read-only, 100,000 files', value: readOnly, baseline, atMost: 1.5 })
  report({ name: 'The same, auto-apply, 100,000 files', value: autoApply, baseline, atMost: 1.5 })
  report({ name: 'From a warm sandbox', value: warm, baseline, atMost: 0.1 })
})

test('launching the command line', async () => {
  let answeredAt
  const script = ({ turn }) => {
    answeredAt = performance.now()
    return turn === 0 ? { command: 'echo hello' } : { text: 'Done.' }
  }
  // Loading a company's CA is part of a launch, where the computer has one.
  const { botyard } = await cliWith(script, { env: { NODE_EXTRA_CA_CERTS: process.env.NODE_EXTRA_CA_CERTS } })
  const folder = scratchFolder({ 'a.txt': 'text' })
  async function launch() {
    const start = performance.now()
    expect(await botyard('run', 'Greet', '--bot', 'writing', '--sandbox', 'docker', '--folder', folder)).toMatchObject({
      status: 0,
    })
    return answeredAt - start
  }
  const { baseline, value } = await medians(ROUNDS, { baseline: dockerRun, value: launch })
  report({ name: "botyard run, to its first command's result", value, baseline, atMost: 2.5 })
})

test('one echo', async () => {
  const { run, workspace } = await started(openDocker)
  const container = (await dockerClient()).getContainer((await leftovers(workspace))[0])
  async function newExec() {
    const exec = await container.exec({ Cmd: ['echo', 'hello'], AttachStdout: true })
    await finished((await exec.start({})).resume(), { writable: false })
  }
  const medianOf = async (count, action) => (await medians(count, { time: () => timed(action) })).time
  const { baseline, value } = await medians(9, {
    baseline: () => medianOf(11, newExec),
    value: () => medianOf(101, () => run('echo hello')),
  })
  report({ name: 'One echo, against a new exec', value, baseline, atMost: 1 / 40 })
})

test("a step's overhead", async () => {
  let steps
  const engine = await engineWith(({ turn }) => (turn < steps ? { command: `echo step ${turn}` } : { text: 'Done.' }))

  /** From each reply to the next request: the guard, the command, the log and the reducer. */
  async function lateOverhead(length: number) {
    steps = length
    const overheads = []
    let state = emptyRun
    let repliedAt
    function onEvent(event) {
      if (event.type === 'reply.finished') repliedAt = performance.now()
      state = reduceRun(state, event)
      if (event.type === 'reply.started' && repliedAt) overheads.push(performance.now() - repliedAt)
    }
    const request = { bot: 'writing', sandbox: 'docker', task: 'Count', maxIterations: length + 1, timeoutSeconds: 800 }
    expect((await (await engine.runs.start(requestFrom(request), { onEvent })).finished).error).toBeNull()
    return median(overheads.slice(-50))
  }
  const value = await lateOverhead(1000)
  report({ name: 'A late step of 1,000, against one of 100', value, baseline: await lateOverhead(100), atMost: 2 })
})
