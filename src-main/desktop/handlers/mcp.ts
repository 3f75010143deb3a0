import type { BrowserWindow } from 'electron'
import { InputError } from '../../contract/errors.ts'
import type { McpConsent } from '../../contract/mcp.ts'
import type { Engine } from '../../engine.ts'
import type { Context } from './context.ts'
import { push, type Handlers } from '../ipc.ts'
import { confirm } from '../questions.ts'

/** A native dialog does not scroll. */
const LONGEST_DETAIL = 2000
const MAX_LINES = 30

export function mcpHandlers({ engine }: Context): Handlers<'mcp'> {
  let watching: Promise<unknown> | undefined
  async function setup() {
    await (watching ??= engine.mcp().then(({ servers }) => servers.on('change', () => push('mcp.changed', {}))))
    return engine.mcpSetup()
  }
  const askIn = (window: BrowserWindow) => (consent: McpConsent) => confirm(window, questionFor(consent))

  return {
    async 'mcp.names'() {
      const { mcp } = (await engine.workspace.config()).tools
      return mcp.servers.map(({ name, enabled }) => ({ name, enabled: enabled && mcp.enabled }))
    },
    'mcp.list': async () => (await setup()).list(),
    'mcp.save': async ({ draft, isNew }, window) => (await setup()).save(draft, isNew, askIn(window)),
    'mcp.remove': async ({ name }) => (await setup()).remove(name),
    'mcp.test': async ({ name }) => void (await (await engine.mcp()).servers.test(name)),
    'mcp.setEnabled': async ({ name, enabled }, window) => (await setup()).setEnabled(name, enabled, askIn(window)),
    'mcp.setTool': async ({ name, tool, enabled }) => (await setup()).setTool(name, tool, enabled),
    'mcp.setAsks': async ({ name, asks }) => (await setup()).setAsks(name, asks),
  }
}

/** A variable can decide what a program runs, so setting a secret that fills one is a change to that server. */
export async function confirmSecret({ workspace }: Engine, window: BrowserWindow, secret: string): Promise<void> {
  const servers = (await workspace.config().catch(() => undefined))?.tools.mcp.servers ?? []
  const uses = servers.flatMap(({ name, env }) =>
    Object.entries(env).flatMap(([key, value]) =>
      value.includes(`\0secret:${secret}\0`) ? `${key} of "${name}"` : [],
    ),
  )
  if (uses.length === 0) return
  const detail = `It becomes the variable ${uses.join(' and ')}. An MCP server runs outside the sandbox.`
  if (await confirm(window, { message: `Set the secret ${secret}?`, detail, yes: 'Set it' })) return
  throw new InputError('not-agreed', `${secret} was not changed.`)
}

/** Line breaks and invisible characters could hide a part of the command. */
const visible = (text: string) =>
  text.replace(/[\p{C}\p{Zl}\p{Zp}]/gu, (sign) => `\\u{${sign.codePointAt(0)?.toString(16)}}`)

function questionFor({ name, url, words = [], cwd, values, references }: McpConsent) {
  const wanted = references.map((one) =>
    one.startsWith('secret:') ? `saved secret ${one.slice(7)}` : `variable ${one}`,
  )
  const lines = [
    url ?? words.map((word) => (/^[^\s"]+$/.test(word) ? word : JSON.stringify(word))).join(' '),
    ...(cwd ? [`In the folder ${cwd}`] : []),
    ...values.map(({ key, shown }) => `• ${key}: ${shown}`),
    ...(wanted.length > 0 ? [`It is given your ${wanted.join(', your ')}.`] : []),
  ].map(visible)
  if (lines.length > MAX_LINES || lines.join('').length > LONGEST_DETAIL) {
    throw new InputError('mcp-too-long', 'This server is too long to show for your consent.', 'Add it in config.toml.')
  }
  const [message, risk, yes] =
    url === undefined
      ? [
          `Let the MCP server "${visible(name)}" run on this computer?`,
          'It runs outside the sandbox, with all of your rights: it can read, change and send any of your files.',
          'Trust and run',
        ]
      : [
          `Connect to the MCP server "${visible(name)}"?`,
          'It runs outside the sandbox. A bot can send it whatever it has read, even a bot with no network.',
          'Connect',
        ]
  return { message, detail: `${lines.join('\n')}\n\n${risk}`, yes }
}
