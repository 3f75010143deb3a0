import type { ServerResponse } from 'node:http'
import { sign } from './wire-format.ts'

const LAYERS = [2_500_000_000, 1500]
const ANTHROPIC_PAGE_SIZE = 2

/** The models that the server lists, and Ollama's downloads. A test changes its fields as it needs. */
export function createCatalog() {
  return {
    hosted: ['scripted', 'scripted-large', 'scripted-mini'],
    /** What Ollama has, and what it could download. */
    installed: ['scripted:latest'],
    library: ['qwen3:4b'],
    /** What Ollama says that any of its models can do. */
    capabilities: ['completion', 'tools', 'vision'],
    /** The context that Ollama says they were trained for, and the host that it says runs them. */
    contextLength: 131_072,
    remoteHost: undefined as string | undefined,
    /** A download waits for this when it is half done. */
    halfway: Promise.resolve() as Promise<unknown>,
    /** Downloads whose connection closed before they were whole. */
    abandoned: [] as string[],
  }
}
export type Catalog = ReturnType<typeof createCatalog>

export function openAiList({ hosted }: Catalog) {
  return {
    object: 'list',
    data: hosted.map((id) => ({ id, object: 'model', created: 1_750_000_000, owned_by: 'system' })),
  }
}

/** In small pages, so that a client has to follow them. */
export function anthropicList({ hosted }: Catalog, { searchParams }: URL) {
  const start = hosted.indexOf(searchParams.get('after_id')) + 1
  const ids = hosted.slice(start, start + ANTHROPIC_PAGE_SIZE)
  return {
    data: ids.map((id) => ({ type: 'model', id, display_name: id, created_at: '2025-06-15T00:00:00Z' })),
    has_more: start + ids.length < hosted.length,
    first_id: ids[0] ?? null,
    last_id: ids.at(-1) ?? null,
  }
}

export function ollamaList({ installed }: Catalog) {
  const facts = { modified_at: '2025-06-15T00:00:00Z', size: LAYERS[0], details: { format: 'gguf' } }
  return { models: installed.map((name) => ({ name, model: name, digest: sign(name), ...facts })) }
}

export function ollamaShow({ capabilities, contextLength, remoteHost }: Catalog) {
  const model_info = { 'general.architecture': 'llama', 'llama.context_length': contextLength }
  return { capabilities, model_info, remote_host: remoteHost }
}

/** Ollama answers 200 at once, and reports a failure as a line of the stream. */
export async function ollamaPull(catalog: Catalog, body, response: ServerResponse) {
  const name = body.model ?? body.name
  const line = (message: object) => response.write(`${JSON.stringify(message)}\n`)
  response.writeHead(200, { 'content-type': 'application/x-ndjson' })
  response.on('close', () => response.writableEnded || catalog.abandoned.push(name))
  line({ status: 'pulling manifest' })
  if (!catalog.library.includes(name)) {
    line({ error: 'pull model manifest: file does not exist' })
    return void response.end()
  }
  for (const total of LAYERS) {
    const layer = { status: `pulling ${total}`, digest: `sha256:${total}`, total }
    line(layer)
    line({ ...layer, completed: total / 2 })
    await catalog.halfway
    if (response.destroyed) return
    line({ ...layer, completed: total })
  }
  catalog.installed.push(name)
  for (const status of ['verifying sha256 digest', 'writing manifest', 'success']) line({ status })
  response.end()
}
