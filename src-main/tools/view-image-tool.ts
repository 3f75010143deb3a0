import { once } from 'node:events'
import { Worker } from 'node:worker_threads'
import { z } from 'zod'
import type { Tool, ToolResult } from '../agent/tool.ts'
import { messageOf } from '../contract/errors.ts'
import type { FittedPicture } from '../contract/picture.ts'
import { packagePath } from '../platform/package-path.ts'
import type { Sandbox } from './command-runner.ts'
import { describeFault } from './file-faults.ts'

const MAX_MEGABYTES = 50

const input = z.object({ path: z.string().min(1).describe('The file, as you would name it in the shell.') })

export function viewImageTool({ environment, progress }: Sandbox): Tool<z.infer<typeof input>> {
  async function view(path: string, signal: AbortSignal): Promise<ToolResult> {
    const found = await environment.readFile(path, { maxBytes: MAX_MEGABYTES * 1e6, signal })
    if ('fault' in found) return { status: 'failed', text: describeFault(found.fault, MAX_MEGABYTES) }
    const fitted = await fit(found.bytes, signal)
    if ('fault' in fitted) return { status: 'failed', text: fitted.fault }
    const [original, shown] = [fitted.original, fitted.shown].map(({ width, height }) => `${width} × ${height}`)
    const text = `${path} is ${original} pixels${original === shown ? '' : `, and is shown at ${shown}`}.`
    return { status: 'ok', text, pictures: [fitted.jpeg] }
  }

  return {
    name: 'view_image',
    description: 'Shows you an image file: PNG, JPEG, WebP, GIF or TIFF. A large one is scaled down.',
    input,
    summarize: ({ path }) => `view_image ${path}`,
    async run({ path }, signal) {
      const result = await view(path, signal)
      progress.output(`${result.text}\n`)
      return result
    },
  }
}

/** A worker for each image, since the image library never gives memory back. */
async function fit(bytes: Uint8Array, signal: AbortSignal): Promise<FittedPicture> {
  const worker = new Worker(packagePath('out', 'main', 'picture-worker.js'), { workerData: bytes, execArgv: [] })
  try {
    return ((await once(worker, 'message', { signal })) as [FittedPicture])[0]
  } catch (error) {
    signal.throwIfAborted()
    return { fault: `The image could not be opened: ${messageOf(error)}` }
  } finally {
    void worker.on('error', () => {}).terminate()
  }
}
