// Free of zod, because the window's first bundle holds it.
import type { Bot, BotChanges, BotSettings, RunSettings } from '../contract/bot.ts'
import type { Config } from '../contract/config.ts'
import type { Network } from '../contract/settings.ts'

export function withChanges<Some extends Bot>(bot: Some, { prompt, ...changes }: BotChanges): Some {
  const given = Object.entries(changes).filter(([, value]) => value !== undefined)
  const merged = Object.entries({ ...bot.settings, ...Object.fromEntries(given) })
  const settings = Object.fromEntries(merged.filter(([, value]) => value !== null)) as BotSettings
  return { ...bot, settings, prompt: prompt ?? bot.prompt }
}

/** What applies where a bot's file says nothing. */
export function defaultsOf({ llm, runtime, sandbox }: Config): RunSettings {
  const { temperature, max_new_tokens, reasoning_effort, max_tool_iterations } = llm
  return {
    access: 'review',
    network: 'none',
    sandbox: sandbox.kind,
    image: sandbox.image,
    timeout_seconds: runtime.agent_timeout_seconds,
    ...{ temperature, max_new_tokens, reasoning_effort, max_tool_iterations },
  }
}

export const networkOf = ({ network, allow_hosts = [], ask_for_hosts }: BotSettings): Network =>
  network ?? (allow_hosts.length > 0 || ask_for_hosts ? 'listed' : 'none')

/** As `provider/name`. A bare name runs on the workspace's provider. */
export function modelOf(settings: BotSettings, usual: { provider?: string; model?: string }): string | undefined {
  const model = settings.model ?? usual.model
  const provider = settings.model_provider ?? (settings.model?.includes('/') ? undefined : usual.provider)
  return model && provider ? `${provider}/${model}` : model
}

/** An entry of `tools` is either a tool's name or the path of its file. */
export function isToolPath(entry: string): boolean {
  return /[\\/]|\.ya?ml$/i.test(entry)
}
