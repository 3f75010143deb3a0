import { basename } from 'node:path'
import { InputError } from '../../contract/errors.ts'
import { askForPaths } from '../file-dialogs.ts'
import { push, type Handlers } from '../ipc.ts'
import { confirm } from '../questions.ts'
import type { Context } from './context.ts'

const TOKEN = 'TELEGRAM_BOT_TOKEN'
const keyOf = (name: string) => ['channels', 'telegram', name]
const idsIn = (list: unknown) => (Array.isArray(list) ? list.map(Number).filter(Number.isSafeInteger) : [])

export function extensionHandlers({ engine }: Context): Handlers<'extensions'> {
  const { workspace } = engine
  let watched: ReturnType<typeof engine.extensions> | undefined
  const extensions = () =>
    (watched ??= engine.extensions().then((all) => all.on('change', () => push('extensions.changed', {}))))

  async function telegram() {
    const table = (await workspace.config()).channels.telegram ?? {}
    const [userIds, chatIds] = [idsIn(table.allowed_user_ids), idsIn(table.allowed_chat_ids)]
    const admitsAnyone = table.require_authorized === false && userIds.length + chatIds.length === 0
    return { enabled: table.enabled === true, hasToken: Boolean(table.bot_token), userIds, chatIds, admitsAnyone }
  }

  return {
    'extensions.list': async () => (await extensions()).list(),
    async 'extensions.add'(_input, window) {
      const filters = [{ name: 'JavaScript or TypeScript', extensions: ['ts', 'mts', 'cts', 'js', 'mjs', 'cjs'] }]
      const [file] = await askForPaths(window, { title: 'Add an extension', filters, properties: ['openFile'] })
      if (!file) return
      const agreed = await confirm(window, {
        message: `Trust ${basename(file)} to run on this computer?`,
        detail: `An extension runs outside the sandbox, with all of your rights: it can read, change and send any of your files and keys.\n\nBotyard will run ${file} each time it starts, and will not ask again if the file changes.`,
        yes: 'Trust and add',
      })
      if (agreed) await (await extensions()).add(file)
    },
    'extensions.remove': async ({ id }) => (await extensions()).remove(id),

    'extensions.telegram': async () => ({
      ...(await telegram()),
      status: await (await extensions()).statusOf('telegram'),
    }),
    async 'extensions.setTelegramToken'({ token }) {
      if (!/^\d+:[\w-]+$/.test(token.trim())) {
        const hint = 'Copy all of it from @BotFather. It looks like 123456:ABC-def.'
        throw new InputError('bad-token', 'That is not the token of a Telegram bot.', hint)
      }
      await (await workspace.vault()).set({ kind: 'secret', name: TOKEN }, token.trim())
      await workspace.editConfig(() => [{ path: keyOf('bot_token'), secret: TOKEN }])
    },
    'extensions.enableTelegram': ({ enabled }) =>
      workspace.editConfig(() => [{ path: keyOf('enabled'), value: enabled }]),
    async 'extensions.allowInTelegram'({ userIds, chatIds }, window) {
      const before = await telegram()
      // An empty list matches everyone, as long as the other is not empty.
      const widens = (now: number[], earlier: number[]) =>
        now.some((id) => !earlier.includes(id)) || (now.length === 0 && earlier.length > 0)
      const admitsMore = widens(userIds, before.userIds) || widens(chatIds, before.chatIds)
      const question = {
        message: 'Let these people use your Assistant from Telegram?',
        detail: `Users: ${userIds.join(', ') || 'anyone'}\nIn the chats: ${chatIds.join(', ') || 'any'}\n\nThey can use its tools, answer its requests for approval, and spend on your model.`,
        yes: 'Admit them',
      }
      if (admitsMore && userIds.length + chatIds.length > 0 && !(await confirm(window, question))) return
      await workspace.editConfig(() => [
        { path: keyOf('allowed_user_ids'), value: userIds },
        { path: keyOf('allowed_chat_ids'), value: chatIds },
        { path: keyOf('require_authorized') },
      ])
    },
  }
}
