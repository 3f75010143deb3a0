// A small MCP server that misbehaves to order. It adds each start, call and cancellation to the file in JOURNAL.
import { spawn } from 'node:child_process'
import { appendFileSync, existsSync } from 'node:fs'
import { createInterface } from 'node:readline'
import { setTimeout } from 'node:timers/promises'

const { JOURNAL, WAIT_FOR, START_MS = 0, BROKEN, STUBBORN, API_TOKEN } = process.env
const note = (line) => JOURNAL && appendFileSync(JOURNAL, `${line}\n`)
const send = (message) => console.log(JSON.stringify({ jsonrpc: '2.0', ...message }))
const text = (text) => ({ content: [{ type: 'text', text }] })

function crash(words) {
  console.error(words)
  process.exit(3)
}

const tools = {
  pid: () => text(String(process.pid)),
  crash: () => crash(`Out of cheese, with ${API_TOKEN}`),
  hang: () => undefined,
  flood: () => text(`start${'x'.repeat(1e6)}end`),
  structured: () => ({ content: [], structuredContent: { answer: 42 } }),
  'files.read': () => text('with a dot'),
  files_read: () => text('with an underscore'),
  [`${'long'.repeat(20)}1`]: () => text('first'),
  [`${'long'.repeat(20)}2`]: () => text('second'),
}

const methods = {
  initialize: ({ protocolVersion }) => ({
    protocolVersion,
    capabilities: { tools: {} },
    serverInfo: { name: 'small', version: '1' },
  }),
  'tools/list'({ cursor = '0' }) {
    const [names, end] = [Object.keys(tools), Number(cursor) + 2]
    const inputSchema = { type: 'object', anyOf: [{ properties: { a: { type: 'string' } } }] }
    const page = names.slice(end - 2, end).map((name) => ({ name, inputSchema }))
    return { tools: page, nextCursor: end < names.length ? String(end) : undefined }
  },
  'tools/call'({ name }) {
    note(`call ${name}`)
    return tools[name]()
  },
  'notifications/cancelled': () => void note('cancelled'),
}

if (STUBBORN) {
  process.on('SIGTERM', () => {})
  setInterval(() => {}, 1000)
  note(`child ${spawn(process.execPath, ['-e', 'setInterval(() => {}, 1000)'], { stdio: 'inherit' }).pid}`)
}
note('start')
if (BROKEN) crash('No database is configured')
console.log('A log line, where only messages belong')
await setTimeout(Number(START_MS))
while (WAIT_FOR && !existsSync(WAIT_FOR)) await setTimeout(20)

for await (const line of createInterface({ input: process.stdin })) {
  const { id, method, params = {} } = JSON.parse(line)
  const result = methods[method]?.(params)
  if (result) send({ id, result })
}
