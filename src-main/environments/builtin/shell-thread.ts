import { Worker } from 'node:worker_threads'
import type { SandboxFile } from '../../agent/environment.ts'
import { BotyardError, messageOf } from '../../contract/errors.ts'
import { packagePath } from '../../platform/package-path.ts'
import type { Layout } from './layout.ts'
import type { Report, Request, ShellState, WorkerSetup } from './protocol.ts'

const HEADROOM_MB = 1024
const MEMORY_CHECK_MS = 50

export interface Watcher {
  onOutput?: (text: string) => void
  onState?: (state: ShellState) => void
  onFile?: (file: SandboxFile) => void
}

/** One worker, from the main thread's side. It takes one request at a time. */
export class ShellThread {
  readonly ready: Promise<unknown>
  private readonly worker: Worker
  private readonly backlog: Int32Array
  private pending?: Watcher & { resolve: (exitCode: number) => void; reject: (error: unknown) => void }
  private ending?: Error

  constructor(
    layout: Layout,
    private readonly memoryMb: number,
  ) {
    const setup: WorkerSetup = { layout, backlog: new SharedArrayBuffer(4) }
    this.backlog = new Int32Array(setup.backlog)
    this.worker = new Worker(packagePath('out', 'main', 'builtin-worker.js'), {
      workerData: setup,
      env: {},
      execArgv: [],
      // Only a last resort, behind `watchMemory`: one large allocation at this limit ends the whole process.
      resourceLimits: { maxOldGenerationSizeMb: memoryMb + HEADROOM_MB },
    })
    this.worker.on('message', (report: Report) => this.take(report))
    this.worker.on('error', (error: Error) => (this.ending = error))
    this.worker.on('exit', () => this.pending?.reject((this.ending ??= new Error('The shell was ended.'))))
    this.ready = this.answer({}).catch((error: unknown) => {
      const message = `The built-in shell could not start: ${messageOf(error)}`
      throw new BotyardError('sandbox-failed', message, 'Build or install Botyard again.')
    })
    // Whoever needs the worker hears of the failure.
    this.ready.catch(() => {})
  }

  /** Resolves to the exit code. If the worker ends first, it rejects with the cause. */
  async ask(request: Request, watcher: Watcher = {}): Promise<number> {
    await this.ready
    if (this.ending) throw this.ending
    this.worker.postMessage(request)
    const watch = this.watchMemory()
    return this.answer(watcher).finally(() => clearInterval(watch))
  }

  /** What it had reported by then still arrives. */
  async end(): Promise<void> {
    this.ending ??= new Error('The shell was ended.')
    await this.worker.terminate()
  }

  /** Node 20 cannot ask a busy worker for its size, so this goes by the process. That also counts buffers and SQLite. */
  private watchMemory(): NodeJS.Timeout {
    const limit = process.memoryUsage.rss() + this.memoryMb * 1024 * 1024
    return setInterval(() => {
      if (process.memoryUsage.rss() <= limit) return
      this.ending ??= new Error(`it needed more than ${this.memoryMb} MB of memory`)
      void this.end()
    }, MEMORY_CHECK_MS)
  }

  private answer(watcher: Watcher): Promise<number> {
    return new Promise((resolve, reject) => (this.pending = { ...watcher, resolve, reject }))
  }

  private take(report: Report): void {
    if (report.type === 'done') this.pending?.resolve(report.exitCode)
    if (report.type === 'failed') this.pending?.reject(new Error(report.message))
    if (report.type === 'state') this.pending?.onState?.(report.state)
    if (report.type === 'file') this.pending?.onFile?.(report.file)
    if (report.type === 'output') {
      Atomics.sub(this.backlog, 0, 1)
      Atomics.notify(this.backlog, 0)
      if (report.text) this.pending?.onOutput?.(report.text)
    }
  }
}
