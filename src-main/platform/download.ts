import { messageOf } from '../contract/errors.ts'
import { fetchFor } from './network-fetch.ts'

const STALL_MS = 15_000

export interface DownloadOptions {
  maxBytes: number
  caFile?: string
  signal?: AbortSignal
  /** How long nothing may arrive. */
  stallMs?: number
  /** In bytes. `total` is 0 when the server does not say. */
  onProgress?: (done: number, total: number) => void
}

/** `status` is there when the server refused. */
export class DownloadError extends Error {
  constructor(
    url: string,
    reason: string,
    readonly status?: number,
  ) {
    super(`${url} could not be downloaded: ${reason.replace(/\.$/, '')}.`)
  }
}

/** Gets a whole file through the user's proxy. Rejects with a `DownloadError`, or with the signal's reason. */
export async function download(url: string, options: DownloadOptions): Promise<Buffer> {
  const { maxBytes, caFile, signal, stallMs = STALL_MS, onProgress } = options
  const stalled = new AbortController()
  const timer = setTimeout(() => stalled.abort(new Error(`nothing came for ${stallMs / 1000} seconds`)), stallMs)
  try {
    const send = await fetchFor(url, caFile)
    const response = await send(url, {
      signal: AbortSignal.any([stalled.signal, ...(signal ? [signal] : [])]),
      // The length of a compressed answer would say nothing of the progress.
      headers: { 'accept-encoding': 'identity' },
    })
    if (!response.ok || !response.body) {
      await response.body?.cancel()
      throw new DownloadError(url, `status ${response.status}`, response.status)
    }
    const total = Number(response.headers.get('content-length'))
    const pieces: Uint8Array[] = []
    let done = 0
    for await (const piece of response.body) {
      timer.refresh()
      done += piece.length
      if (done > maxBytes) throw new Error('it is larger than it should be')
      pieces.push(piece)
      onProgress?.(done, total && Math.max(done, total))
    }
    return Buffer.concat(pieces)
  } catch (error) {
    signal?.throwIfAborted()
    throw error instanceof DownloadError ? error : new DownloadError(url, rootCause(error))
  } finally {
    clearTimeout(timer)
  }
}

/** `fetch` itself says only "fetch failed", and a host with several addresses gives an error for each. */
function rootCause(error: unknown): string {
  if (error instanceof AggregateError) return rootCause(error.errors[0])
  return error instanceof Error && error.cause ? rootCause(error.cause) : messageOf(error)
}
