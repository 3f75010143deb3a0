import { StringDecoder } from 'node:string_decoder'
import { parentPort, workerData } from 'node:worker_threads'
import { describeError } from './failures.ts'
import { copyIn, plant, readFile } from './file-requests.ts'
import { FileTree } from './file-tree.ts'
import { loadPackaged } from './programs/packaged.ts'
import type { Report, Request, WorkerSetup } from './protocol.ts'
import { Session } from './session.ts'

const PIECE_BYTES = 64 * 1024
const MAX_BACKLOG = 16

const setup = workerData as WorkerSetup
const backlog = new Int32Array(setup.backlog)
const decoder = new StringDecoder()
const report = (message: Report) => parentPort?.postMessage(message)

/** Waits for a slow reader, or a flood of output would pile up between the threads. */
function show(bytes: Uint8Array): void {
  for (let start = 0; start < bytes.length; start += PIECE_BYTES) {
    while (Atomics.load(backlog, 0) >= MAX_BACKLOG) Atomics.wait(backlog, 0, MAX_BACKLOG)
    Atomics.add(backlog, 0, 1)
    const text = decoder.write(bytes.subarray(start, start + PIECE_BYTES))
    report({ type: 'output', text })
  }
}

const tree = new FileTree(setup.layout)
const session = new Session(tree, { show, keep: (state) => report({ type: 'state', state }) })

function serve(request: Request): number {
  if (request.type === 'read') report({ type: 'file', file: readFile(tree, request.path, request.maxBytes) })
  if (request.type === 'copy') copyIn(tree, request.copy)
  if (request.type === 'plant') plant(tree, request.folder, request.entry)
  if (request.type !== 'run') return 0
  const exitCode = session.run(request.command, request.state)
  show(Buffer.from(decoder.end()))
  return exitCode
}

await loadPackaged()
parentPort?.on('message', (request: Request) => {
  try {
    report({ type: 'done', exitCode: serve(request) })
  } catch (error) {
    report({ type: 'failed', message: describeError(error) })
  }
})
report({ type: 'done', exitCode: 0 })
