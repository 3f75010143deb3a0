import { dialog, shell } from 'electron'
import type { Bot, BotChanges, ImportPreview } from '../../contract/bot.ts'
import { InputError } from '../../contract/errors.ts'
import { guardRules, guardRuleSchema } from '../../contract/guard-rules.ts'
import type { RunRequest } from '../../contract/run-request.ts'
import type { Context } from '../context.ts'
import type { Handlers } from '../ipc.ts'
import { askConsentIn } from '../questions.ts'

export function botHandlers({ engine, picked }: Context): Handlers<'bots'> {
  const { workspace } = engine
  const editor = workspace.botEditor
  const keepWarm = warmKeeper(engine)
  let offer: { preview: ImportPreview; accept(): Promise<Bot> } | undefined

  const vet = (bot: Pick<Bot, 'settings'> | undefined, changes: BotChanges = {}) =>
    editor.vet(bot ?? { settings: {} }, changes, (path) => picked.require(path))

  /** Every bot that the window names comes through here, with what it wants to change. */
  async function vetted(id: string, changes?: BotChanges): Promise<Bot> {
    const bot = await editor.listed(id)
    await vet(bot, changes)
    return bot
  }

  return {
    async 'bots.list'() {
      const { items, broken } = await workspace.bots()
      return { items: items.map((bot) => editor.shown(bot)), broken }
    },

    async 'bots.defaults'() {
      const { llm, runtime, sandbox } = await workspace.config()
      return {
        provider: llm.provider,
        model: llm.model,
        maxIterations: llm.max_tool_iterations,
        maxNewTokens: llm.max_new_tokens,
        timeoutSeconds: runtime.agent_timeout_seconds,
        sandbox: sandbox.kind,
        guardRules: guardRuleSchema.options.map((rule) => ({ rule, title: guardRules[rule].title })),
      }
    },

    async 'bots.run'({ bot: id, changes = {}, task, model, folder, log, tools = [] }, window) {
      const bot = await vetted(id, changes)
      await vet(undefined, { folder, tools })
      if (log !== undefined) picked.require(log)
      const base = await editor.requestFor(bot, changes)
      const request = {
        ...base,
        task,
        log,
        model: model ?? base.model,
        folder: folder ?? base.folder,
        tools: [...(base.tools ?? []), ...tools],
      }
      return { runId: (await engine.startRun(request, askConsentIn(window))).id }
    },

    'bots.prompt': async ({ bot, changes = {} }) =>
      engine.systemPrompt(await editor.requestFor(await vetted(bot, changes), changes)),

    'bots.warm'({ bot, changes = {} }) {
      const request = bot ? vetted(bot, changes).then((bot) => editor.overrides(bot, changes)) : undefined
      return keepWarm(request)
    },

    async 'bots.create'({ name, from, changes }) {
      const source = from === undefined ? undefined : await editor.listed(from)
      await vet(source, changes)
      return editor.shown(await editor.create(name, source, changes))
    },
    'bots.save': async ({ bot, changes }) => editor.shown(await editor.save(await vetted(bot, changes), changes)),
    'bots.rename': async ({ bot, name }) => editor.shown(await editor.rename(await vetted(bot), name)),
    'bots.notes': async ({ bot }) => workspace.notes.of((await editor.listed(bot)).id),
    'bots.clearNotes': async ({ bot }) => workspace.notes.clear((await editor.listed(bot)).id),
    'bots.delete': ({ file }) => editor.delete(file),
    async 'bots.reveal'({ file }) {
      await editor.requireOwnFile(file)
      shell.showItemInFolder(file)
    },

    async 'bots.export'({ bot: id, changes = {} }, window) {
      const bot = await vetted(id, changes)
      const { canceled, filePath: path } = await dialog.showSaveDialog(window, {
        title: 'Export bot',
        defaultPath: `${id}.zip`,
        filters: [{ name: 'Bot with its tools', extensions: ['zip'] }],
      })
      if (canceled) return undefined
      return { path, leftOut: await (await editor.bundles()).export(bot, changes, path) }
    },

    async 'bots.previewImport'({ path: dropped }, window) {
      const filters = [{ name: 'Bots', extensions: ['zip', 'md'] }]
      const path = dropped ?? (await picked.pick(window, { title: 'Import bot', properties: ['openFile'], filters }))[0]
      if (path === undefined) return undefined
      picked.require(path)
      offer = await (await editor.bundles()).open(path)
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
function warmKeeper(engine: Context['engine']): (request?: Promise<WarmRequest>) => Promise<void> {
  let wanted: Promise<WarmRequest | undefined> | undefined

  async function warm(): Promise<void> {
    const turn = wanted
    const request = await turn
    if (turn === wanted) await (request ? engine.warm(request) : engine.sandboxes.cool())
  }

  // By then the run has taken the warm sandbox, and has installed the tools that the next one needs.
  engine.runs.subscribe((update) => {
    if (wanted && update.kind === 'event' && update.event.type === 'sandbox.ready') void warm()
  })

  return (request) => {
    wanted = request?.catch(() => undefined)
    return warm()
  }
}
