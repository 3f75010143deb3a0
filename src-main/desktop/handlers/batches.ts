import { basename } from 'node:path'
import { BrowserWindow, dialog, Notification } from 'electron'
import type { StartedBatch } from '../../batches.ts'
import { describeCounts } from '../../contract/batches.ts'
import { messageOf } from '../../contract/errors.ts'
import type { Context } from '../context.ts'
import { push, type Handlers } from '../ipc.ts'
import { askConsentIn } from '../questions.ts'
import { onceShown } from './run-notifications.ts'
import { save } from './runs.ts'

const LONGEST_CELL = 300

const EXPORTS = {
  markdown: { name: 'Markdown', extensions: ['md'] },
  json: { name: 'JSON', extensions: ['json'] },
  csv: { name: 'CSV', extensions: ['csv'] },
}

export function batchHandlers({ engine, picked }: Context): Handlers<'batches'> {
  const editor = engine.workspace.botEditor
  const changed = () => push('runs.changed', undefined)
  /** A notification that nothing holds on to loses its click. */
  const shown = new Map<string, Notification>()

  /** One notification for the whole batch, in place of one for each item. */
  async function tellOfEnd({ id, finished }: StartedBatch): Promise<void> {
    changed()
    const failure = await finished.then(() => undefined, messageOf)
    changed()
    const { task, status, counts } = (await engine.batches()).read(id)
    if (status === 'stopped' || BrowserWindow.getFocusedWindow()) return
    const body = failure ? 'The batch could not be saved.' : `The batch has ended: ${describeCounts(counts)}.`
    const notification = new Notification({ title: task.trim().replace(/\s+/g, ' ').slice(0, 80), body })
    notification.on('click', () => onceShown(() => push('batches.show', { batchId: id })))
    shown.get(id)?.close()
    shown.set(id, notification)
    notification.show()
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
    async 'batches.export'({ batchId, format }, window) {
      const filter = EXPORTS[format]
      const options = {
        title: 'Export batch',
        defaultPath: `batch-${batchId}.${filter.extensions[0]}`,
        filters: [filter],
      }
      const { canceled, filePath } = await dialog.showSaveDialog(window, options)
      if (canceled) return undefined
      await save(filePath, await (await engine.batches()).export(batchId, format))
      return basename(filePath)
    },
    'batches.holdings': async ({ batchId }) => (await engine.batches()).tally(batchId, 'all'),
    'batches.delete': async ({ batchId }) => (await engine.batches()).delete(batchId).finally(changed),
  }
}
