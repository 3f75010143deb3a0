// A script of Botyard's own that answers one request from a process of its own.
import { fork } from 'node:child_process'
import type { EventEmitter } from 'node:events'

export interface Helper {
  /** Emits `message`, `error` and `exit`. */
  events: EventEmitter
  send(request: object): void
  kill(): void
}

interface ParentPort {
  on(event: 'message', listener: (message: { data: unknown }) => void): unknown
  postMessage(message: object): void
}

let start = (script: string): Helper | Promise<Helper> => {
  const child = fork(script, { execArgv: [], stdio: ['ignore', 'ignore', 'ignore', 'ipc'] })
  return { events: child, send: (request) => child.send(request), kill: () => child.kill('SIGKILL') }
}

/** The packaged app cannot be started as Node, so the desktop brings another way. */
export function startHelpersWith(starter: typeof start): void {
  start = starter
}

/** The process is ended once it has answered, when time is up, or when this one exits. */
export async function askHelper(script: string, request: object, timeoutMs: number): Promise<unknown> {
  const helper = await start(script)
  const kill = () => helper.kill()
  process.once('exit', kill)
  let timer: NodeJS.Timeout | undefined
  try {
    return await new Promise((resolve, reject) => {
      const failed = () => reject(new Error('it could not be started'))
      timer = setTimeout(() => reject(new Error('it did not answer')), timeoutMs)
      helper.events.once('message', resolve).on('error', failed).once('exit', failed)
      helper.send(request)
    })
  } finally {
    clearTimeout(timer)
    process.off('exit', kill)
    kill()
  }
}

/** The helper's side. It stays until it is ended, so that its exit cannot overtake its answer. */
export function serveAsHelper(answer: (request: unknown) => Promise<object>): void {
  // Only Electron's utility process has this port.
  const { parentPort: port } = process as { parentPort?: ParentPort }
  if (port) port.on('message', ({ data }) => void answer(data).then((reply) => port.postMessage(reply)))
  else process.on('message', (request) => void answer(request).then((reply) => process.send?.(reply)))
}
