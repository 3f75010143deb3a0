// Does many runs and prints what it holds: `node --expose-gc FILE engine|library FOLDER WARM_UP RUNS LEAKED_RUNS`.
import { openSync } from 'node:fs'
import { requestFrom } from '../../../src-main/contract/run-request.ts'
import { openEngine } from '../../../src-main/engine.ts'
import { AgentBoss, WritingBot } from '../../../src-main/index.ts'
import { held } from './held.ts'

const [way, folder, warmUp, runs, leakedRuns] = process.argv.slice(2)
const AT_ONCE = 2

/** The model knows each task by its name. */
const MIX = [
  { task: 'Read', access: 'read-only' },
  { task: 'Edit', access: 'review' },
  { task: 'Read', access: 'read-write' },
  { task: 'Fail', access: 'read-only' },
  { task: 'Read', access: 'read-only' },
  { task: 'Stop in a command', access: 'review' },
  { task: 'Read', access: 'read-write' },
  { task: 'Stop in a reply', access: 'read-only' },
  { task: 'Delegate', access: 'read-only', bot: 'boss' },
  { task: 'Read', access: 'read-only', sandbox: 'builtin' },
]
const isTimeToStop = (event) =>
  (event.type === 'call.started' && event.summary.startsWith('sleep')) ||
  (event.type === 'reply.delta' && event.text.includes('Hmm'))

/** One engine, used as the window uses it. */
async function onOneEngine() {
  const engine = openEngine()
  await engine.runs.recover()
  async function run({ task, ...settings }) {
    const request = { bot: 'writing', folder, ...settings }
    if (task === 'Edit') await engine.runs.warm(requestFrom(request))
    const onEvent = (event, runId) => isTimeToStop(event) && engine.runs.stop(runId)
    const started = await engine.runs.start(requestFrom({ task, ...request }), { onEvent })
    const result = await started.finished
    if (task === 'Edit') {
      const changes = await engine.runs.changes(started.id)
      await changes.apply()
      await changes.undo()
    }
    await engine.runs.history.search({ text: task }, 20)
    return { result, whole: started }
  }
  return { run, subscribers: () => engine.runs.listenerCount('update'), close: () => engine.close() }
}

/** An engine for each run, with one signal that outlives them all. */
function throughTheLibrary() {
  const lasting = new AbortController()
  async function run({ task, access, sandbox, bot }) {
    const own = new AbortController()
    const events = []
    const onEvent = (event) => events.push(event) && isTimeToStop(event) && own.abort()
    const { signal } = task.startsWith('Stop') ? own : lasting
    const options = { model: 'openai/scripted', folderToMount: folder, access, sandbox }
    const Bot = bot ? AgentBoss : WritingBot
    return { result: await new Bot(options).run(task, { signal, onEvent }), whole: events }
  }
  return { run, subscribers: () => 0, close() {} }
}

const runner = await (way === 'engine' ? onOneEngine() : throughTheLibrary())

async function measureAfter(count: number, onEach?: (whole: object) => void) {
  const endings = {}
  let next = 0
  async function work() {
    while (next < count) {
      const kind = MIX[next++ % MIX.length]
      const { result, whole } = await runner.run(kind)
      const ending = `${kind.task}: ${result.error ?? result.result}`
      endings[ending] = (endings[ending] ?? 0) + 1
      onEach?.(whole)
    }
  }
  await Promise.all(Array.from({ length: AT_ONCE }, work))
  return { endings, ...(await held()), subscribers: runner.subscribers() }
}

function leak(whole: object) {
  openSync(process.execPath, 'r')
  const timer = setInterval(() => whole, 60_000)
  process.once(`leak-${+timer}`, () => {})
}

const warm = await measureAfter(Number(warmUp))
const after = await measureAfter(Number(runs))
const leaking = await measureAfter(Number(leakedRuns), leak)
await runner.close()
process.stdout.write(JSON.stringify({ warm, after, leaking }), () => process.exit())
