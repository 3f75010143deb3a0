import { BrowserWindow } from 'electron'
import type { StartedBatch } from '../../batches/batches.ts'
import { describeCounts } from '../../common/words.ts'
import { messageOf } from '../../contract/errors.ts'
import { warn } from '../../platform/async.ts'
import { exportText } from '../file-dialogs.ts'
import { push, type Handlers } from '../ipc.ts'
import { Notifications } from '../notifications.ts'
import { controlsIn } from '../questions.ts'
import { requestFromWindow } from './bots.ts'
import type { Context } from './context.ts'

const LONGEST_CELL = 300

export function batchHandlers(context: Context): Handlers<'batches'> {
  const { engine } = context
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
  const watch = (started: StartedBatch) => void tellOfEnd(started).catch(warn)

  return {
    async 'batches.start'({ bot, changes, task, log, ...choices }, window) {
      const request = await requestFromWindow(context, { bot, changes, task, log })
      const started = await (await engine.batches()).start(request, choices, controlsIn(window))
      watch(started)
      return { batchId: started.id }
    },
    'batches.list': async () => (await engine.batches()).list(),
    async 'batches.read'({ batchId }) {
      const batches = await engine.batches()
      const batch = batches.read(batchId)
      const items = batch.items.map((item) => ({ ...item, result: item.result?.slice(0, LONGEST_CELL) }))
      const tally = batch.status === 'running' ? { pending: 0, applied: 0 } : await batches.tally(batchId)
      return { ...batch, items, ...tally }
    },
    'batches.stop': async ({ batchId }) => (await engine.batches()).stop(batchId),
    'batches.continue': async ({ batchId, action, ...limits }, window) =>
      watch(await (await engine.batches()).continue(batchId, action, limits, controlsIn(window))),
    'batches.review': async ({ batchId, action }) => (await engine.batches()).review(batchId, action).finally(changed),
    'batches.export': ({ batchId: id, format }, window) =>
      exportText(window, { kind: 'batch', id, format }, async () => (await engine.batches()).export(id, format)),
    'batches.holdings': async ({ batchId }) => (await engine.batches()).tally(batchId, 'all'),
    'batches.delete': async ({ batchId }) => (await engine.batches()).delete(batchId).finally(changed),
  }
}
