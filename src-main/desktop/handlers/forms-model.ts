import type { Context } from '../context.ts'
import type { Handlers } from '../ipc.ts'

export function formModelHandlers({ engine }: Context): Handlers<'formModel'> {
  let asking: AbortController | undefined
  return {
    'formModel.whatIsSent': async ({ model }) => (await engine.forms()).whatIsSent(model),
    async 'formModel.improve'({ id, model }) {
      asking?.abort()
      const { signal } = (asking = new AbortController())
      const [desk, inbox] = await Promise.all([engine.forms(), engine.inbox()])
      return desk.refine(inbox.fileOf(id), inbox.readingOf(id).result, model, signal)
    },
    'formModel.cancel': () => asking?.abort(),
  }
}
