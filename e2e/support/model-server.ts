import { once } from 'node:events'
import { createServer, type IncomingMessage, type ServerResponse } from 'node:http'
import type { AddressInfo } from 'node:net'
import { json } from 'node:stream/consumers'
import { anthropicMessages } from './model-server/anthropic-messages.ts'
import { anthropicList, createCatalog, ollamaList, ollamaPull, ollamaShow, openAiList } from './model-server/catalog.ts'
import { chatCompletions } from './model-server/chat-completions.ts'
import { ollamaChat } from './model-server/ollama-chat.ts'
import { openAiResponses } from './model-server/openai-responses.ts'
import { planReply, toConversation, type Conversation, type Script } from './model-server/script.ts'
import { demand, Refusal, type WireFormat } from './model-server/wire-format.ts'

export type { Conversation, Script, ScriptedReply } from './model-server/script.ts'

/** Each provider has a key of its own, so one sent to the wrong place is refused. */
const keys = {
  openai: 'test-key-openai-5d1c9e',
  azure: 'test-key-azure-77b0af',
  anthropic: 'test-key-anthropic-c42e18',
  compatible: 'test-key-compatible-903fd6',
}

const bearer = (key: string) => (request: IncomingMessage) => request.headers.authorization === `Bearer ${key}`
const header = (name: string, key: string) => (request: IncomingMessage) => request.headers[name] === key
const headerOrBearer = (name: string, key: string) => (request: IncomingMessage) =>
  header(name, key)(request) || bearer(key)(request)

const routes: Record<string, { format: WireFormat; admits: (request: IncomingMessage) => boolean }> = {
  '/v1/responses': { format: openAiResponses, admits: bearer(keys.openai) },
  '/openai/responses': { format: openAiResponses, admits: header('api-key', keys.azure) },
  '/openai/v1/responses': { format: openAiResponses, admits: headerOrBearer('api-key', keys.azure) },
  '/v1/chat/completions': { format: chatCompletions, admits: bearer(keys.compatible) },
  '/v1/messages': { format: anthropicMessages, admits: headerOrBearer('x-api-key', keys.anthropic) },
  '/api/chat': { format: ollamaChat, admits: () => true },
}

/** Three providers list their models at /v1/models, and Anthropic's client alone sends a version. */
function listingFor({ pathname }: URL, request: IncomingMessage) {
  if (pathname === '/api/tags') return { list: ollamaList, ...routes['/api/chat'] }
  if (/^\/openai(\/v1)?\/models$/.test(pathname))
    return { list: openAiList, ...routes[pathname.replace('models', 'responses')] }
  if (pathname !== '/v1/models') return undefined
  if (request.headers['anthropic-version']) return { list: anthropicList, ...routes['/v1/messages'] }
  return { list: openAiList, ...routes[bearer(keys.compatible)(request) ? '/v1/chat/completions' : '/v1/responses'] }
}

/** A stand-in for every provider's API, on the loopback. It takes any model name; `script` decides each reply. */
export async function startModelServer(script: Script) {
  const requests: Conversation[] = []
  /** Every request as it arrived, refused ones too. */
  const wire: { url: string; headers: IncomingMessage['headers']; body }[] = []
  /** Every request for a list of models. */
  const listings: { url: string; headers: IncomingMessage['headers'] }[] = []
  const catalog = createCatalog()
  /** Bearer tokens that every provider takes in place of its key. */
  const tokens = new Set<string>()
  const hasToken = (request: IncomingMessage) => [...tokens].some((token) => bearer(token)(request))

  async function answer(request: IncomingMessage, response: ServerResponse) {
    const url = new URL(request.url ?? '/', 'http://127.0.0.1')
    if (url.pathname === '/api/pull' && request.method === 'POST')
      return ollamaPull(catalog, await json(request), response)
    if (url.pathname === '/api/show' && request.method === 'POST')
      return void response.end(JSON.stringify(ollamaShow(catalog)))
    const described = catalog.hosted.find((id) => url.pathname === `/v1/models/${id}`)
    if (described) {
      const info = { type: 'model', id: described, max_input_tokens: catalog.contextLength }
      return void response.setHeader('content-type', 'application/json').end(JSON.stringify(info))
    }
    const listing = request.method === 'GET' && listingFor(url, request)
    if (listing) {
      listings.push({ url: url.pathname + url.search, headers: request.headers })
      const admitted = listing.admits(request) || hasToken(request)
      const body = admitted
        ? listing.list(catalog, url)
        : listing.format.error(401, `Wrong key: ${presentedKey(request)}`)
      return void response
        .writeHead(admitted ? 200 : 401, { 'content-type': 'application/json' })
        .end(JSON.stringify(body))
    }
    const route = routes[url.pathname]
    if (!route || request.method !== 'POST') return void response.writeHead(404).end('404 page not found')
    const { format } = route
    try {
      const body = await json(request).catch(() => demand(false, 'The body is not JSON.'))
      wire.push({ url: url.pathname + url.search, headers: request.headers, body })
      if (!route.admits(request) && !hasToken(request)) throw new Refusal(401, `Wrong key: ${presentedKey(request)}`)
      checkAzureVersion(url)
      demand(body.model, 'A model is required.')
      const conversation = toConversation(format.read(body, request.headers))
      requests.push(conversation)

      const scripted = await script(conversation)
      if (scripted.status)
        throw new Refusal(scripted.status, scripted.error ?? `Scripted failure ${scripted.status}`, scripted.retryAfter)
      if (scripted.refuse) throw new Refusal(...format.refusals[scripted.refuse])
      if (scripted.hang === true) return
      const frames = scripted.frames ?? format.write(planReply(scripted), body)
      response.writeHead(200, { 'content-type': format.contentType })
      if (!scripted.hang && !scripted.cut) return void response.end(frames.join(''))
      response.write(frames.slice(0, -format.closingFrames).join(''), () => {
        if (scripted.cut === 'reset') response.destroy()
        else if (scripted.cut) response.end()
      })
    } catch (error) {
      // A script that throws is a fault in the test, so it gets a status that no client retries.
      const { status, message, retryAfter = 0.01 } = error instanceof Refusal ? error : new Refusal(400, String(error))
      response.writeHead(status, { 'content-type': 'application/json', 'retry-after': String(retryAfter) })
      response.end(JSON.stringify(format.error(status, message)))
    }
  }

  const server = createServer(answer).listen(0, '127.0.0.1')
  await once(server, 'listening')
  const { port } = server.address() as AddressInfo
  const url = `http://127.0.0.1:${port}`

  return {
    url,
    requests,
    wire,
    listings,
    catalog,
    tokens,
    answer,
    env: {
      OPENAI_API_KEY: keys.openai,
      OPENAI_ENDPOINT: `${url}/v1`,
      OPENAI_BASE_URL: `${url}/v1`,
      AZURE_OPENAI_API_KEY: keys.azure,
      AZURE_OPENAI_ENDPOINT: url,
      AZURE_OPENAI_API_VERSION: '2025-04-01-preview',
      ANTHROPIC_API_KEY: keys.anthropic,
      ANTHROPIC_END_POINT: url,
      ANTHROPIC_BASE_URL: url,
      LOCAL_MODEL_PORT: String(port),
      OLLAMA_HOST: url,
      OPENAI_COMPATIBLE_API_KEY: keys.compatible,
      OPENAI_COMPATIBLE_BASE_URL: `${url}/v1`,
    },
    async close() {
      const closed = new Promise((resolve) => server.close(resolve))
      server.closeAllConnections()
      await closed
    },
  }
}

export type ModelServer = Awaited<ReturnType<typeof startModelServer>>

/** Quoted back in the refusal, as careless servers do, so that tests can show that it goes no further. */
function presentedKey({ headers }: IncomingMessage) {
  return headers['api-key'] ?? headers['x-api-key'] ?? headers.authorization
}

function checkAzureVersion({ pathname, searchParams }: URL) {
  const version = searchParams.get('api-version')
  if (pathname === '/openai/responses')
    demand(version && version >= '2025-03-01', 'This api-version has no Responses API.')
  if (pathname === '/openai/v1/responses')
    demand([null, 'v1', 'preview'].includes(version), 'v1 takes no dated api-version.')
}
