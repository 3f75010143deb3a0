import { EventEmitter, getEventListeners } from 'node:events'
import { readdirSync } from 'node:fs'
import { Session } from 'node:inspector/promises'
import { setTimeout } from 'node:timers/promises'

/** An idle connection to the model is kept for up to five seconds. */
const KEEP_ALIVE_MS = 6000

/** What this process holds once it is idle. It needs `--expose-gc`. */
export async function held() {
  await setTimeout(KEEP_ALIVE_MS)
  await collect()
  const listeners = await countListeners()
  await collect()
  const { heapUsed, arrayBuffers } = process.memoryUsage()
  return {
    bytes: heapUsed + arrayBuffers,
    descriptors: readdirSync('/proc/self/fd').length,
    threads: readdirSync('/proc/self/task').length,
    resources: process.getActiveResourcesInfo().length,
    listeners,
  }
}

/** Finalizers run between the rounds, and may free more. */
async function collect() {
  for (let round = 0; round < 4; round++) {
    await setTimeout(20)
    globalThis.gc()
  }
}

/** On every emitter and abort signal in the heap. */
async function countListeners() {
  const emitters = await instancesOf(EventEmitter)
  // Node's transferable signals leave prototypes in the heap, which are no signals themselves.
  const signals = (await instancesOf(AbortSignal)).filter((signal) => Object.getOwnPropertySymbols(signal).length > 3)
  const counts = [
    ...emitters.flatMap((emitter) => Reflect.ownKeys(emitter._events ?? {}).map((name) => emitter.listenerCount(name))),
    ...signals.map((signal) => getEventListeners(signal, 'abort').length),
  ]
  return counts.reduce((sum, count) => sum + count, 0)
}

/** The inspector and this code can hand each other objects only through a global. */
async function instancesOf({ prototype }) {
  const session = new Session()
  session.connect()
  globalThis.queried = prototype
  const { result } = await session.post('Runtime.evaluate', { expression: 'queried' })
  const { objects } = await session.post('Runtime.queryObjects', { prototypeObjectId: result.objectId })
  const functionDeclaration = 'function () { globalThis.queried = this }'
  await session.post('Runtime.callFunctionOn', { objectId: objects.objectId, functionDeclaration })
  session.disconnect()
  const instances = globalThis.queried
  delete globalThis.queried
  return instances
}
