import { once } from 'node:events'
import { Worker } from 'node:worker_threads'
import { messageOf } from '../contract/errors.ts'
import { packagePath } from '../platform/package-path.ts'

interface Size {
  width: number
  height: number
}

/** An image or a PDF's page made fit for a model or the window, or why it could not be. */
export type FittedPicture = { jpeg: Uint8Array; original: Size; shown: Size; pageCount?: number } | { fault: string }

/** A worker for each image, since the image library never gives memory back. */
export async function fitPicture(bytes: Uint8Array, page = 1, signal?: AbortSignal): Promise<FittedPicture> {
  const worker = new Worker(packagePath('out', 'main', 'picture-worker.js'), {
    workerData: { bytes, page },
    execArgv: [],
  })
  try {
    return ((await once(worker, 'message', { signal })) as [FittedPicture])[0]
  } catch (error) {
    signal?.throwIfAborted()
    return { fault: `The image could not be opened: ${messageOf(error)}` }
  } finally {
    void worker.on('error', () => {}).terminate()
  }
}
