import { EventEmitter, once } from 'node:events'
import { createServer, type IncomingMessage, type ServerResponse } from 'node:http'
import type { AddressInfo } from 'node:net'
import { buffer } from 'node:stream/consumers'

export const TOKEN = '4242:test-token-9f3c_Ab'

/** A 429 for a second or for no time, or a connection that is cut before any answer. */
type Fault = 'busy' | 'blip' | 'drop'

/** The Bot API on the loopback, with its offsets, long polls, limits and refusals. */
export async function startTelegramServer() {
  const news = new EventEmitter()
  let updates = []
  let lastId = 0
  let poll: { response: ServerResponse; end: () => void } | undefined
  const files = new Map<string, Buffer>()
  /** Every call that was accepted. */
  const calls: { method: string; body }[] = []
  /** Each is used up by one request for its method, or for `file`. */
  const faults: Record<string, Fault[]> = {}
  const seen = { conflicts: 0 }

  const send = (response: ServerResponse, status: number, body: object) =>
    void response.writeHead(status, { 'content-type': 'application/json' }).end(JSON.stringify(body))
  const refuse = (response: ServerResponse, error_code: number, description: string, parameters?: object) =>
    send(response, error_code, { ok: false, error_code, description, parameters })

  function getUpdates({ offset = 0, timeout = 0, limit = 100 }, response: ServerResponse) {
    if (poll) {
      seen.conflicts += 1
      refuse(poll.response, 409, 'Conflict: terminated by other getUpdates request')
      poll = undefined
    }
    updates = updates.filter(({ update_id }) => update_id >= offset)
    const end = () => send(response, 200, { ok: true, result: updates.slice(0, limit) })
    if (updates.length > 0 || timeout === 0) return end()
    poll = { response, end }
    response.on('close', () => poll?.response === response && (poll = undefined))
  }

  async function answer(request: IncomingMessage, response: ServerResponse) {
    const [, isFile, token, rest] = /^(\/file)?\/bot([^/]*)\/(.*)$/.exec(request.url) ?? []
    const body = await bodyOf(request)
    if (token !== TOKEN) return refuse(response, 401, 'Unauthorized')
    const method = isFile ? 'file' : rest
    const fault = faults[method]?.shift()
    if (fault === 'drop') return void response.destroy()
    if (fault === 'busy') return refuse(response, 429, 'Too Many Requests: retry after 1', { retry_after: 1 })
    if (fault === 'blip') return refuse(response, 429, 'Too Many Requests: retry after 0', { retry_after: 0 })
    if (isFile) return void response.end(files.get(rest.replace('documents/', '')))
    if (method === 'getUpdates') return getUpdates(body, response)
    if (method === 'sendMessage' && !body.text.trim()) return refuse(response, 400, 'Bad Request: text is empty')
    if (body.text?.length > 4096) return refuse(response, 400, 'Bad Request: message is too long')
    if (body.document?.data.length === 0) return refuse(response, 400, 'Bad Request: file must be non-empty')
    calls.push({ method, body })
    const message = { message_id: ++lastId, date: 0, chat: { id: body.chat_id } }
    const results = {
      getMe: { id: 4242, is_bot: true, first_name: 'Test', username: 'test_bot' },
      getFile: { file_id: body.file_id, file_path: `documents/${body.file_id}` },
      sendMessage: message,
      sendDocument: message,
    }
    send(response, 200, { ok: true, result: results[method] ?? true })
    news.emit('call')
  }

  function add(update: object) {
    updates.push({ update_id: ++lastId, ...update })
    poll?.end()
    poll = undefined
  }
  const from = (id: number) => ({ id, is_bot: false, first_name: 'User' })
  const chat = (id: number) => ({ id, type: id > 0 ? 'private' : 'group' })
  const taken: Record<string, number> = {}

  const server = createServer((request, response) => void answer(request, response).catch(() => response.destroy()))
  await once(server.listen(0, '127.0.0.1'), 'listening')
  return {
    url: `http://127.0.0.1:${(server.address() as AddressInfo).port}`,
    calls,
    faults,
    seen,
    write: (userId: number, content: string | object, chatId = userId) => {
      const fields = typeof content === 'string' ? { text: content } : content
      add({ message: { message_id: ++lastId, date: 0, from: from(userId), chat: chat(chatId), ...fields } })
    },
    press: (userId: number, data: string, chatId = userId) =>
      add({ callback_query: { id: `${++lastId}`, from: from(userId), message: { chat: chat(chatId) }, data } }),
    upload(content: string) {
      files.set(`file-${++lastId}`, Buffer.from(content))
      return { file_id: `file-${lastId}`, file_size: content.length }
    },
    /** The body of the first call of `method` that has not been taken yet, once there is one. */
    async next(method = 'sendMessage') {
      const index = (taken[method] = (taken[method] ?? -1) + 1)
      const find = () => calls.filter((call) => call.method === method)[index]
      while (!find()) await once(news, 'call')
      return find().body
    },
    async close() {
      const closed = new Promise((resolve) => server.close(resolve))
      server.closeAllConnections()
      await closed
    },
  }
}

async function bodyOf(request: IncomingMessage) {
  const bytes = await buffer(request)
  const [, boundary] = /boundary=(.*)/.exec(request.headers['content-type'] ?? '') ?? []
  if (!boundary) return JSON.parse(bytes.toString() || '{}')
  // Node's own parser refuses the unquoted names that the Bot API takes.
  const parts = bytes.toString().split(`--${boundary}`).slice(1, -1)
  const fields = parts.map((part) => {
    const [, head, data] = /^\r\n([^]*?)\r\n\r\n([^]*)\r\n$/.exec(part)
    return { key: /name="(.*?)"/.exec(head)[1], name: /filename=(.*)/.exec(head)?.[1], data }
  })
  const valueOf = ({ data }) => (data.startsWith('attach://') ? fields.find(({ key }) => key === data.slice(9)) : data)
  return Object.fromEntries(fields.filter(({ name }) => !name).map((field) => [field.key, valueOf(field)]))
}
