import { BrowserWindow } from 'electron'
import type { StartedBatch } from '../../wiring/batches.ts'
import { describeCounts } from '../../contract/batches.ts'
import { messageOf } from '../../contract/errors.ts'
import type { Context } from '../context.ts'
import { push, type Handlers } from '../ipc.ts'
import { Notifications } from '../notifications.ts'
import { askConsentIn } from '../questions.ts'
import { exportText } from './export-text.ts'

const LONGEST_CELL = 300

export function batchHandlers({ engine, picked }: Context): Handlers<'batches'> {
  const editor = engine.workspace.botEditor
  const changed = () => push('runs.changed', undefined)
  const notifications = new Notifications()

  /** One notification for the whole batch, in place of one for each item. */
  async function tellOfEnd({ id, finished }: StartedBatch): Promise<void> {
    changed()
    const failure = await finished.then(() => undefined, messageOf)
    changed()
    const { task, status, counts } = (await engine.batches()).read(id)
    if (status === 'stopped' || BrowserWindow.getFocusedWindow()) return
    const body = failure ? 'The batch could not be saved.' : `The batch has ended: ${describeCounts(counts)}.`
    notifications.show(id, task, body, () => push('batches.show', { batchId: id }))
  }
  const watch = (started: StartedBatch) => void tellOfEnd(started).catch((error: Error) => process.emitWarning(error))

  return {
    async 'batches.start'({ bot: id, changes = {}, log, ...choices }, window) {
      const bot = await editor.listed(id)
      await editor.vet(bot, changes, (path) => picked.require(path))
      if (log !== undefined) picked.require(log)
      const request = { ...(await editor.requestFor(bot, changes)), ...choices, log }
      const started = await (await engine.batches()).start(request, { ask: askConsentIn(window) })
      watch(started)
      return { batchId: started.id }
    },
    'batches.list': async () => (await engine.batches()).list(),
    async 'batches.read'({ batchId }) {
      const batches = await engine.batches()
      const batch = batches.read(batchId)
      const items = batch.items.map((item) => ({ ...item, result: item.result?.slice(0, LONGEST_CELL) }))
      return {
        ...batch,
        items,
        ...(batch.status === 'running' ? { pending: 0, applied: 0 } : await batches.tally(batchId)),
      }
    },
    'batches.stop': async ({ batchId }) => (await engine.batches()).stop(batchId),
    'batches.goOn': async ({ batchId, action, ...limits }, window) =>
      watch(await (await engine.batches()).goOn(batchId, action, limits, { ask: askConsentIn(window) })),
    'batches.review': async ({ batchId, action }) => (await engine.batches()).review(batchId, action).finally(changed),
    'batches.export': ({ batchId: id, format }, window) =>
      exportText(window, { kind: 'batch', id, format }, async () => (await engine.batches()).export(id, format)),
    'batches.holdings': async ({ batchId }) => (await engine.batches()).tally(batchId, 'all'),
    'batches.delete': async ({ batchId }) => (await engine.batches()).delete(batchId).finally(changed),
  }
}
