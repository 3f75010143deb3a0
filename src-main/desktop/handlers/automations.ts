import { tallyOf, tallyWords } from '../../contract/form-checks.ts'
import { tableOf, tableSheetsOf, type FormTable } from '../../contract/form-table.ts'
import type { Context } from '../context.ts'
import type { Handlers } from '../ipc.ts'
import { setStartsAtLogin, startsAtLogin } from '../login-item.ts'
import { askConsentIn } from '../questions.ts'
import { exportToFile } from './forms-export.ts'

const ROWS_SHOWN = 200

export function automationHandlers({ engine, picked, background }: Context): Handlers<'automations'> {
  const { workspace } = engine

  /** So that a window which is closed right afterwards knows whether to leave the app running. */
  async function changing<Value>(work: Promise<Value>): Promise<Value> {
    const value = await work
    await background.refresh()
    return value
  }

  return {
    async 'automations.list'() {
      const automations = await engine.automations()
      // A mistake in the config is shown under Settings.
      const { enabled } = await automations.settings().catch(() => ({ enabled: true }))
      return { ...(await automations.list()), enabled, startsAtLogin: startsAtLogin() }
    },
    'automations.preview': async (timing) => (await engine.automations()).preview(timing),

    async 'automations.saveSchedule'({ id, timing, task, bot, folder, access }, window) {
      const automations = await engine.automations()
      const before = id === undefined ? undefined : (await automations.jobs.records.get(id)).request
      if (bot !== before?.bot) await workspace.botEditor.listed(bot)
      if (folder !== undefined && folder !== before?.folder) picked.require(folder)
      const kept = bot === before?.bot ? before : {}
      const request = { ...kept, task, bot, folder, access, allowBroadFolder: undefined }
      return (await changing(automations.save({ request, timing }, { id, ask: askConsentIn(window) }))).id
    },
    async 'automations.saveFolder'({ id, folder, template }) {
      const { watches } = await engine.automations()
      if (id === undefined || folder !== (await watches.records.get(id)).folder) picked.require(folder)
      if (id !== undefined) return changing(watches.edit(id, folder, template))
      return (await changing(watches.add(folder, template))).id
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
      const { results, failures } = await watches.contents(id)
      const latest = results.slice(-ROWS_SHOWN).reverse()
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
    async 'automations.retry'({ id }) {
      const { watches } = await engine.automations()
      await watches.tableOf(await watches.records.get(id)).forgetFailures()
    },
    async 'automations.export'({ id, format }, window) {
      const { results } = await (await engine.automations()).watches.contents(id)
      return exportToFile(engine, window, results, format)
    },

    'automations.startAtLogin': ({ on }) => setStartsAtLogin(on),
  }
}
