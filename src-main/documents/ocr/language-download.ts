import { BotyardError, InputError, messageOf } from '../../contract/errors.ts'

export const MAX_LANGUAGE_BYTES = 100e6

export interface DownloadOptions {
  signal?: AbortSignal
  /** In bytes. `total` is 0 when the server does not say. */
  onProgress?: (done: number, total: number) => void
}

export async function downloadLanguage(
  baseUrl: string,
  code: string,
  { signal, onProgress }: DownloadOptions,
): Promise<Uint8Array> {
  const url = `${baseUrl.replace(/\/+$/, '')}/${code}.traineddata`
  try {
    // The length of a compressed answer would say nothing of the progress.
    const response = await fetch(url, { signal, headers: { 'accept-encoding': 'identity' } })
    if (!response.ok || !response.body) {
      await response.body?.cancel()
      if (response.status !== 404) throw new Error(`status ${response.status}`)
      const hint = "Use Tesseract's code for it, such as deu for German."
      throw new InputError('unknown-language', `There is no language "${code}" at ${baseUrl}.`, hint)
    }
    const total = Number(response.headers.get('content-length'))
    const pieces: Uint8Array[] = []
    let done = 0
    for await (const piece of response.body) {
      done += piece.length
      if (done > MAX_LANGUAGE_BYTES) throw new Error('it is larger than any language')
      pieces.push(piece)
      onProgress?.(done, total && Math.max(done, total))
    }
    return Buffer.concat(pieces)
  } catch (error) {
    signal?.throwIfAborted()
    if (error instanceof BotyardError) throw error
    const message = `${url} could not be downloaded: ${messageOf((error as Error).cause ?? error)}`
    const hint = 'Check the network, or get the file another way and add it from this computer.'
    throw new BotyardError('download-failed', message, hint)
  }
}
