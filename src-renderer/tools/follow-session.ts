import type { Problem } from '../../src-main/contract/errors.ts'
import type { SessionEvent } from '../../src-main/contract/workbench.ts'
import { call, problemOf } from '../ipc/client.ts'

/** Hands over a session's events in turn, and resolves to what went wrong, if anything did. */
export async function followSession(
  start: () => Promise<string>,
  onEvent: (event: SessionEvent) => void | Promise<void>,
): Promise<Problem | undefined> {
  try {
    const sessionId = await start()
    for (;;) {
      for (const event of await call('tools.next', { sessionId })) {
        if (event.type === 'ended') return event.problem
        await onEvent(event)
      }
    }
  } catch (error) {
    return problemOf(error)
  }
}
