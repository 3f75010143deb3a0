import type { ExtensionContext } from '../../extension-api.ts'

export type Settings = ReturnType<typeof readSettings>

/** `[channels.telegram]`. No message quotes a value, which may be the token. */
export function readSettings({ z, logger }: ExtensionContext, config: Record<string, unknown>) {
  const noToken = 'give the token from @BotFather, which looks like 123456:ABC-def'
  const id = z.union([z.int(), z.string().regex(/^-?\d+$/)], 'give numeric ids, not user names').transform(Number)
  const schema = z.object({
    enabled: z.boolean().optional(),
    bot_token: z
      .string(noToken)
      .trim()
      .regex(/^\d+:[\w-]+$/, noToken),
    allowed_chat_ids: z.array(id).default([]),
    allowed_user_ids: z.array(id).default([]),
    require_authorized: z.boolean().default(true),
    api_url: z
      .url({ protocol: /^https?$/, error: 'give an address that starts with https://' })
      .default('https://api.telegram.org')
      .transform((url) => url.replace(/\/+$/, '')),
    bot: z.string().optional(),
  })
  const { data, error } = schema.safeParse(config)
  if (error) {
    const faults = error.issues.map(({ path, message }) => `channels.telegram.${String(path[0])}: ${message}.`)
    throw new Error([...new Set(faults)].join(' '))
  }
  const ignored = Object.keys(config).filter((key) => !(key in schema.shape))
  if (ignored.length > 0) logger.warn(`Botyard does not act on ${ignored.join(', ')} under [channels.telegram].`)
  return data
}

/** Every list that is not empty must match. */
export function admits(settings: Settings, chatId: number, userId: number): boolean {
  const { allowed_chat_ids: chats, allowed_user_ids: users } = settings
  if (chats.length === 0 && users.length === 0) return !settings.require_authorized
  return (chats.length === 0 || chats.includes(chatId)) && (users.length === 0 || users.includes(userId))
}

/** A schedule may outlive its maker's admission. A private chat has its user's id, and a group a negative one. */
export function mayHear(settings: Settings, chatId: number): boolean {
  return admits(settings, chatId, chatId > 0 ? chatId : (settings.allowed_user_ids[0] ?? 0))
}
