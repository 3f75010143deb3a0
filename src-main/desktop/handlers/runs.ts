import { shell, type BrowserWindow } from 'electron'
import type { RunRequest } from '../../contract/run-request.ts'
import { documentComparer } from '../../documents/review.ts'
import { withOverrides } from '../../runs/requests.ts'
import { answerApproval } from '../approvals.ts'
import { exportText } from '../file-dialogs.ts'
import { push, type Handlers } from '../ipc.ts'
import { RunNotifications } from '../notifications.ts'
import { conversationIn } from '../questions.ts'
import type { Context } from './context.ts'

export function runHandlers({ engine }: Context): Handlers<'runs'> {
  const { runs } = engine
  const notifications = new RunNotifications(runs)
  const changed = () => push('runs.changed', undefined)
  let stopWatching: (() => void) | undefined

  async function start(request: RunRequest, window: BrowserWindow) {
    return { runId: (await runs.start(request, conversationIn(window))).id }
  }

  /** A command line that was killed would otherwise seem to be running until the next start. */
  async function recoverIfNeeded() {
    if (await runs.anyOwnerDied()) void runs.recover()
  }

  return {
    'runs.going'() {
      const { goingHere } = runs.history
      return { going: goingHere.length, waiting: goingHere.filter(({ waiting }) => waiting).length }
    },
    async 'runs.search'({ limit, ...filter }) {
      stopWatching ??= runs.watch(changed)
      await recoverIfNeeded()
      return runs.history.search(filter, limit)
    },
    'runs.unreadable': async () => [
      ...(await runs.history.unreadable()),
      ...(await (await engine.batches()).unreadable()),
    ],
    'runs.botNames': () => runs.history.botNames(),
    'runs.conversation': ({ runId }) => runs.history.conversation(runId),
    async 'runs.read'({ runId, after }) {
      if (after) await recoverIfNeeded()
      return runs.read(runId, after)
    },
    'runs.viewing': ({ runId }) => void (notifications.viewing = runId),

    'runs.stop': ({ runId }) => runs.stop(runId),
    'runs.answer': ({ runId, callId, allowed }) => answerApproval(runId, callId, allowed),
    'runs.choose': ({ runId, questionId, text }) => runs.answer(runId, questionId, text),
    async 'runs.say'({ runId, task, askBeforeCommands }, window) {
      if (runs.say(runId, task)) return { runId }
      await runs.ended(runId)
      const request = { ...runs.requestToRepeat(runId), task, follows: runId }
      const asking = askBeforeCommands === undefined ? {} : { ask_before_commands: askBeforeCommands }
      return start(withOverrides(request, asking), window)
    },
    'runs.again': ({ runId }, window) => start(runs.requestToRepeat(runId), window),
    'runs.resume': ({ runId }, window) => start(runs.requestToResume(runId), window),
    'runs.export': ({ runId, format }, window) =>
      exportText(window, { kind: 'run', id: runId, format }, () => runs.export(runId, format)),
    'runs.delete': ({ runId }) => runs.history.deleteConversation(runId).finally(changed),

    'runs.changes': ({ runId }) => runs.results.changes(runId),
    'runs.changesSoFar': async ({ runId, progress }) => {
      const own = (await runs.changesSoFar(runId))?.list() ?? []
      return { progress, changes: own.map((change) => ({ ...change, runId })) }
    },
    'runs.compare': async ({ runId, path }) =>
      (await runs.changesOnShow(runId)).compare(path, documentComparer(engine.documents)),
    async 'runs.review'({ runId, action, paths }) {
      const report =
        paths === undefined ? runs.results.reviewAll(runId, action) : (await runs.changes(runId))[action](paths)
      return report.finally(changed)
    },
    'runs.files': ({ runId }) => runs.results.files(runId),
    'runs.preview': (file) => runs.results.preview(file),
    'runs.reveal': async (file) => shell.showItemInFolder(await runs.results.pathToReveal(file)),
  }
}
