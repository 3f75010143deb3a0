import { StringDecoder } from 'node:string_decoder'
import { parentPort, workerData } from 'node:worker_threads'
import { messageOf } from '../../contract/errors.ts'
import { copyIn, plant, readFile } from './file-requests.ts'
import { FileTree } from './file-tree.ts'
import { Interpreter } from './interpreter.ts'
import { makeConversionsLossless } from './lossless-text.ts'
import type { Report, Request, WorkerSetup } from './protocol.ts'

const PIECE_BYTES = 64 * 1024
const MAX_BACKLOG = 16
/** What just-bash says of `python3`. It would send a model looking for a way to turn it on. */
const BROWSER_ADVICE = /(?<=^bash: \w+: )command not available in browser environments\..*/gm

const setup = workerData as WorkerSetup
const backlog = new Int32Array(setup.backlog)
// just-bash takes this global away while a script runs.
const atomics = Atomics
const decoder = new StringDecoder()
const report = (message: Report) => parentPort?.postMessage(message)

/** Waits for a slow reader, or a flood of output would pile up between the threads. */
function show(bytes: Uint8Array): void {
  for (let start = 0; start < bytes.length; start += PIECE_BYTES) {
    while (atomics.load(backlog, 0) >= MAX_BACKLOG) atomics.wait(backlog, 0, MAX_BACKLOG)
    atomics.add(backlog, 0, 1)
    const text = decoder.write(bytes.subarray(start, start + PIECE_BYTES))
    report({ type: 'output', text: text.replace(BROWSER_ADVICE, 'command not found') })
  }
}

makeConversionsLossless()
const tree = new FileTree(setup.layout)
const interpreter = new Interpreter(tree, { show, keep: (state) => report({ type: 'state', state }) })

async function serve(request: Request): Promise<number> {
  if (request.type === 'read') report({ type: 'file', file: readFile(tree, request.path, request.maxBytes) })
  if (request.type === 'copy') copyIn(tree, request.copy)
  if (request.type === 'plant') plant(tree, request.folder, request.entry)
  if (request.type !== 'run') return 0
  const exitCode = await interpreter.run(request.command, request.state)
  show(Buffer.from(decoder.end()))
  return exitCode
}

parentPort?.on('message', (request: Request) => {
  serve(request).then(
    (exitCode) => report({ type: 'done', exitCode }),
    (error: unknown) => report({ type: 'failed', message: messageOf(error) }),
  )
})
report({ type: 'done', exitCode: 0 })
