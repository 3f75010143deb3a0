import type { FormTable } from '../../contract/forms.ts'
import { tallyOf, tallyWords } from '../../forms/common/form-checks.ts'
import { tableOf, tableSheetsOf } from '../../forms/common/form-table.ts'
import { withOverrides } from '../../runs/requests.ts'
import type { Handlers } from '../ipc.ts'
import { setStartsAtLogin, startsAtLogin } from '../login-item.ts'
import { askConsentIn } from '../questions.ts'
import { requestFromWindow } from './bots.ts'
import type { Context } from './context.ts'
import { exportToFile } from './forms-export.ts'

const ROWS_SHOWN = 200

export function automationHandlers(context: Context): Handlers<'automations'> {
  const { engine, botEditor, picked, background } = context
  /** So that a window which is closed right afterwards knows whether to leave the app running. */
  const changing = <Value>(work: Promise<Value>) => work.then((value) => background.refresh().then(() => value))

  return {
    async 'automations.list'() {
      const automations = await engine.automations()
      // A mistake in the config is shown under Settings.
      const { enabled } = await automations.settings().catch(() => ({ enabled: true }))
      return { ...(await automations.list()), enabled, startsAtLogin: startsAtLogin() }
    },
    'automations.preview': async (timing) => (await engine.automations()).preview(timing),

    async 'automations.saveSchedule'({ id, from, timing, task, bot, folder, access }, window) {
      const automations = await engine.automations()
      let before = id === undefined ? undefined : (await automations.jobs.records.get(id)).request
      if (from)
        before =
          'runId' in from
            ? engine.runs.requestToRepeat(from.runId)
            : await requestFromWindow(context, { ...from, bot, task })
      if (bot !== before?.bot) await botEditor.listed(bot)
      if (folder !== undefined && folder !== before?.overrides?.folder) picked.require(folder)
      const kept = bot === before?.bot ? before : {}
      const request = withOverrides({ ...kept, task, bot, allowBroadFolder: undefined }, { folder, access })
      return (await changing(automations.save({ request, timing }, { id, ask: askConsentIn(window) }))).id
    },
    async 'automations.saveFolder'({ id, ...draft }, window) {
      const automations = await engine.automations()
      const before = id === undefined ? undefined : await automations.watches.records.get(id)
      if (draft.folder !== before?.folder) picked.require(draft.folder)
      if (draft.bot && draft.bot.name !== before?.bot?.name) await botEditor.listed(draft.bot.name)
      return changing(automations.saveWatch(draft, { id, ask: askConsentIn(window) }))
    },

    async 'automations.pause'({ kind, id, paused }) {
      const { jobs, watches } = await engine.automations()
      await changing((kind === 'schedule' ? jobs : watches).pause(id, paused))
    },
    async 'automations.delete'({ kind, id }) {
      const { jobs, watches } = await engine.automations()
      await changing((kind === 'schedule' ? jobs.records : watches).remove(id))
    },
    'automations.runNow': async ({ id }) => changing((await engine.automations()).runNow(id)),

    async 'automations.table'({ id }) {
      const { watches } = await engine.automations()
      const { results, failures } = await watches.contents(id, ROWS_SHOWN)
      const latest = results.reverse()
      const shown = ({ columns, rows }: FormTable) => ({ columns, rows: rows.slice(0, ROWS_SHOWN) })
      return {
        ...shown(tableOf(latest)),
        sheets: tableSheetsOf(latest).map((sheet) => ({ name: sheet.name, ...shown(sheet) })),
        toCheck: latest.flatMap((result) => {
          const { checks } = tallyWords(tallyOf(result))
          return checks ? `${result.source} (${checks})` : []
        }),
        failures: failures.slice(-ROWS_SHOWN),
        notices: await watches.notices(id),
      }
    },
    'automations.retry': async ({ id }) => (await engine.automations()).watches.retry(id),
    async 'automations.export'({ id, format }, window) {
      const { results, leftOut } = await (await engine.automations()).watches.contents(id)
      return exportToFile(window, results, format, leftOut)
    },

    'automations.startAtLogin': ({ on }) => setStartsAtLogin(on),
  }
}
