import { mkdirSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'

const FIRST_START = Date.UTC(2026, 0, 5, 9)

/** Writes the log of a finished run, `minute` minutes into a made-up history. Returns its id. */
export function storeRun(home: string, minute: number, details = {}) {
  const { task = `Task ${minute}`, botName = 'Writing', outcome = 'done', result = 'Done.', steps = 1 } = details
  const at = FIRST_START + minute * 60_000
  const digits = new Date(at).toISOString().replace(/\D/g, '')
  const id = `${digits.slice(0, 8)}-${digits.slice(8, 14)}-000000`
  const setup = {
    request: { task, bot: botName.toLowerCase(), follows: details.follows },
    botName,
    model: 'openai/scripted',
    folder: details.folder,
    access: 'review',
    network: 'none',
    tools: [],
    maxIterations: Math.max(steps, 30),
    timeoutSeconds: 600,
  }
  const stepEvents = (step: number) => {
    const call = { id: `call-${step}`, name: 'shell', arguments: '{}' }
    return [
      { type: 'reply.started' },
      { type: 'reply.finished', text: `Now for **part ${step}**.`, calls: [call] },
      { type: 'call.started', call, summary: `echo ${step}` },
      { type: 'call.finished', callId: call.id, observation: { status: 'ok', text: `output ${step}` } },
    ]
  }
  const problem = { code: outcome, message: 'The model could not be reached.' }
  const events = [
    { type: 'run.started', version: 1, setup },
    { type: 'sandbox.ready' },
    ...Array.from({ length: steps }, (_, index) => stepEvents(index + 1)).flat(),
    { type: 'run.finished', outcome, ...(outcome === 'done' ? { result } : { problem }) },
  ]
  mkdirSync(join(home, 'runs', id), { recursive: true })
  const lines = events.map((event, index) => `${JSON.stringify({ ...event, seq: index + 1, at })}\n`)
  writeFileSync(join(home, 'runs', id, 'events.jsonl'), lines.join(''))
  return id
}
