import { setTimeout as sleep } from 'node:timers/promises'
import { getEnvironmentData, isMainThread, setEnvironmentData } from 'node:worker_threads'
import { Piscina } from 'piscina'

// Ending a worker while it is inside ONNX Runtime's add-on aborts the whole process. So workers count their calls in
// shared memory, and whoever ends one first holds back new calls and waits for those under way.

const KEY = 'botyard-native-calls'
const [UNDER_WAY, HOLDS] = [0, 1]
const POLL_MS = 5
/** A worker that runs out of memory during a call never counts it as over. */
const PATIENCE_MS = 30_000

const counts = (getEnvironmentData(KEY) as Int32Array | undefined) ?? new Int32Array(new SharedArrayBuffer(8))
setEnvironmentData(KEY, counts)

// The add-on reports to Microsoft unless the process has this variable, which only the main thread can give it.
if (isMainThread) process.env.ORT_DISABLE_TELEMETRY = '1'

/** Makes a call into the add-on, during which a `ModelPool` ends no worker. */
export async function uninterrupted<Result>(call: () => Promise<Result>): Promise<Result> {
  if (isMainThread) return call()
  for (;;) {
    Atomics.add(counts, UNDER_WAY, 1)
    try {
      if (Atomics.load(counts, HOLDS) === 0) return await call()
    } finally {
      Atomics.sub(counts, UNDER_WAY, 1)
    }
    while (Atomics.load(counts, HOLDS) > 0) await sleep(POLL_MS)
  }
}

/** Holds back new calls, and gives a test of whether those under way must still be waited for. */
function holdCalls(): () => boolean {
  Atomics.add(counts, HOLDS, 1)
  const deadline = performance.now() + PATIENCE_MS
  return () => Atomics.load(counts, UNDER_WAY) > 0 && performance.now() < deadline
}

async function betweenCalls(endWorkers: () => void | Promise<void>): Promise<void> {
  const mustWait = holdCalls()
  try {
    while (mustWait()) await sleep(POLL_MS)
    await endWorkers()
  } finally {
    Atomics.sub(counts, HOLDS, 1)
  }
}

function waitBeforeExit(): void {
  const mustWait = holdCalls()
  while (mustWait()) Atomics.wait(counts, HOLDS, Atomics.load(counts, HOLDS), POLL_MS)
}

/** A pool whose workers may use `openModel`. A stop, `destroy` and the end of the process wait for one model call. */
export class ModelPool extends Piscina {
  override async run(task: unknown, { signal }: { signal?: AbortSignal } = {}): Promise<unknown> {
    if (!process.listeners('exit').includes(waitBeforeExit)) process.on('exit', waitBeforeExit)
    signal?.throwIfAborted()
    const delayed = new AbortController()
    const stop = () => void betweenCalls(() => delayed.abort(signal?.reason))
    signal?.addEventListener('abort', stop)
    try {
      const result: unknown = await super.run(task, { signal: delayed.signal })
      signal?.throwIfAborted()
      return result
    } finally {
      signal?.removeEventListener('abort', stop)
    }
  }

  override destroy(): Promise<void> {
    return betweenCalls(() => super.destroy())
  }
}
