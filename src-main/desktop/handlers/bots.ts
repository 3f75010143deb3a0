import { shell } from 'electron'
import { guardRules } from '../../agent/guard/wording.ts'
import { defaultsOf } from '../../common/bot-settings.ts'
import type { Bot, BotChanges } from '../../contract/bot.ts'
import { InputError } from '../../contract/errors.ts'
import type { IpcInput } from '../../contract/ipc.ts'
import type { RunRequest } from '../../contract/run-request.ts'
import { guardRuleSchema } from '../../contract/settings.ts'
import type { Engine } from '../../engine.ts'
import type { Offer } from '../../workspace/bot-bundle.ts'
import { withOverrides } from '../../runs/requests.ts'
import { askWhereToSave } from '../file-dialogs.ts'
import type { Handlers } from '../ipc.ts'
import { conversationIn } from '../questions.ts'
import type { Context } from './context.ts'

/** Every bot that the window names comes through here. Each path that `changes` bring in must have been picked. */
async function vetted({ botEditor, picked }: Context, id: string, changes: BotChanges = {}): Promise<Bot> {
  const bot = await botEditor.listed(id)
  await botEditor.vet(bot, changes, (path) => picked.require(path))
  return bot
}

/** Saves the changes to a bot of the user's own. */
export async function requestFromWindow(context: Context, input: IpcInput<'bots.run'>): Promise<RunRequest> {
  const { changes = {}, once, task, log } = input
  const bot = await vetted(context, input.bot, changes)
  for (const path of [log, once?.folder]) if (path !== undefined) context.picked.require(path)
  const request = { ...(await context.botEditor.requestFor(bot, changes)), task, log }
  return once ? withOverrides(request, { ...once, ...(once.model && { model_provider: null }) }) : request
}

export function botHandlers(context: Context): Handlers<'bots'> {
  const { engine, botEditor: editor, picked } = context
  const { workspace, runs } = engine
  const bundles = async () => new (await import('../../workspace/bot-bundle.ts')).BotBundles(editor)
  const keepWarm = warmKeeper(engine)
  let offer: Offer | undefined

  return {
    async 'bots.list'() {
      const { items, broken } = await workspace.bots()
      return { items: items.map((bot) => editor.shown(bot)), broken }
    },

    async 'bots.defaults'() {
      const config = await workspace.config()
      const rules = guardRuleSchema.options.map((rule) => ({ rule, title: guardRules[rule].title }))
      return { ...defaultsOf(config), provider: config.llm.provider, model: config.llm.model, guardRules: rules }
    },

    'bots.run': async (input, window) => ({
      runId: (await runs.start(await requestFromWindow(context, input), conversationIn(window))).id,
    }),

    'bots.prompt': async ({ bot, changes = {} }) =>
      runs.systemPrompt(await editor.requestFor(await vetted(context, bot, changes), changes)),

    'bots.warm'({ bot, changes = {} }) {
      const request = bot
        ? vetted(context, bot, changes).then((bot) => ({ bot: bot.id, overrides: changes }))
        : undefined
      return keepWarm(request)
    },

    async 'bots.create'({ name, from, changes = {} }) {
      const source = from === undefined ? undefined : await editor.listed(from)
      await editor.vet(source ?? { settings: {} }, changes, (path) => picked.require(path))
      return editor.shown(await editor.create(name, source, changes))
    },
    'bots.save': async ({ bot, changes }) =>
      editor.shown(await editor.save(await vetted(context, bot, changes), changes)),
    'bots.rename': async ({ bot, name }) => editor.shown(await editor.rename(await vetted(context, bot), name)),
    'bots.notes': async ({ bot }) => workspace.notes.of((await editor.listed(bot)).id),
    'bots.clearNotes': async ({ bot }) => workspace.notes.clear((await editor.listed(bot)).id),
    'bots.delete': ({ file }) => editor.delete(file),
    async 'bots.reveal'({ file }) {
      await editor.requireOwnFile(file)
      shell.showItemInFolder(file)
    },

    async 'bots.export'({ bot: id, changes = {} }, window) {
      const bot = await vetted(context, id, changes)
      const path = await askWhereToSave(window, `${id}.zip`, {
        title: 'Export bot',
        filters: [{ name: 'Bot with its tools', extensions: ['zip'] }],
      })
      if (!path) return undefined
      return { path, leftOut: await (await bundles()).export(bot, changes, path) }
    },

    async 'bots.previewImport'({ path: dropped }, window) {
      const path = await picked.file(window, 'Import bot', { name: 'Bots', extensions: ['zip', 'md'] }, dropped)
      if (path === undefined) return undefined
      offer = await (await bundles()).open(path)
      return offer.preview
    },

    async 'bots.import'({ path }) {
      if (offer?.preview.path !== path) throw new InputError('not-picked', `${path} is not open.`, 'Choose it again.')
      return editor.shown(await offer.accept())
    },
  }
}

type WarmRequest = Omit<RunRequest, 'task'>

/** Keeps a sandbox ready for the latest request that it was given. */
function warmKeeper(engine: Engine): (request?: Promise<WarmRequest>) => Promise<void> {
  let wanted: Promise<WarmRequest | undefined> | undefined

  async function warm(): Promise<void> {
    const turn = wanted
    const request = await turn
    if (turn === wanted) await (request ? engine.runs.warm(request) : engine.sandboxes.cool())
  }

  // By then the run has taken the warm sandbox, and has installed the tools that the next one needs.
  engine.runs.on('update', (update) => {
    if (wanted && update.kind === 'event' && update.event.type === 'sandbox.ready') void warm()
  })

  return (request) => {
    wanted = request?.catch(() => undefined)
    return warm()
  }
}
