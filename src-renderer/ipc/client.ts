import type { Problem } from '../../src-main/contract/errors.ts'
import type { Bridge, IpcInput, IpcMethod, IpcOutput, IpcPushes } from '../../src-main/contract/ipc.ts'
import type { Dropped } from '../../src-main/contract/ipc/system.ts'

declare global {
  interface Window {
    botyard: Bridge
  }
}

class CallError extends Error {
  constructor(readonly problem: Problem) {
    super(problem.message)
  }
}

export type CallArgs<Method extends IpcMethod> = undefined extends IpcInput<Method> ? [] : [IpcInput<Method>]

export async function call<Method extends IpcMethod>(
  method: Method,
  ...[input]: CallArgs<Method>
): Promise<IpcOutput<Method>> {
  return valueOf(await window.botyard.call(method, input))
}

export async function admitDropped(files: FileList): Promise<Dropped[]> {
  return valueOf(await window.botyard.admitDropped([...files]))
}

function valueOf<Value>(answer: { value: Value } | { problem: Problem }): Value {
  if ('problem' in answer) throw new CallError(answer.problem)
  return answer.value
}

const listenersByTopic: { [Topic in keyof IpcPushes]?: Set<(message: IpcPushes[Topic]) => void> } = {}

/** The bridge copies a message for each of its listeners, so it gets one for each topic. */
export function listen<Topic extends keyof IpcPushes>(topic: Topic, listener: (message: IpcPushes[Topic]) => void) {
  const listeners: Set<typeof listener> = listenersByTopic[topic] ?? new Set()
  if (!listenersByTopic[topic])
    window.botyard.listen(topic, (message) => [...listeners].forEach((notify) => notify(message)))
  Object.assign(listenersByTopic, { [topic]: listeners })
  const own: typeof listener = (message) => listener(message)
  listeners.add(own)
  return (): void => void listeners.delete(own)
}

export function problemOf(error: unknown): Problem {
  if (error instanceof CallError) return error.problem
  return { code: 'unexpected', message: error instanceof Error ? error.message : String(error) }
}
