import { existsSync } from 'node:fs'
import { isDeepStrictEqual } from 'node:util'
import pLimit from 'p-limit'
import type { Config, ConfigEdit } from '../contract/config.ts'
import { InputError } from '../contract/errors.ts'
import { matchesAny } from '../common/names.ts'
import type { McpDraft, ShownMcpServer } from '../contract/ipc/mcp.ts'
import { toolStem, type McpConsent, type WrittenServer } from '../contract/mcp.ts'
import { consentFor, draftOf, ownSecrets, planSaving } from './drafts.ts'
import type { Servers } from './servers.ts'
import { readUserText } from '../platform/files.ts'
import { parseConfig } from '../workspace/config-file.ts'
import { withServer, writtenServers } from '../workspace/config-editor.ts'
import type { Workspace } from '../workspace/workspace.ts'

type Ask = (consent: McpConsent) => Promise<boolean>

const approvalGlob = ({ tools }: Config, name: string) => `${toolStem(tools.mcp.name_prefix, name)}*`

/** Shows and changes the MCP servers of config.toml, for Settings. */
export class McpSetup {
  /** Two saves at once could choose the same name for a secret. */
  private readonly inTurn = pLimit(1)

  constructor(
    private readonly workspace: Workspace,
    private readonly servers: Servers,
  ) {}

  async list(): Promise<ShownMcpServer[]> {
    const { config, text } = await this.read()
    await this.servers.follow()
    const { mcp, approval } = config.tools
    const written = writtenServers(text)
    return mcp.servers.map((entry, index) => {
      const glob = approvalGlob(config, entry.name)
      const others = approval.require_approval.filter((other) => other !== glob && other.endsWith('*'))
      const isCovered = matchesAny(others, glob.slice(0, -1))
      return {
        ...draftOf(written[index] ?? {}, entry.name, entry.transport),
        ...this.servers.statusOf(entry, mcp),
        asks: isCovered ? 'elsewhere' : approval.require_approval.includes(glob) ? 'yes' : 'no',
      }
    })
  }

  /** False when the user does not agree. */
  save(draft: McpDraft, isNew: boolean, ask: Ask): Promise<boolean> {
    return this.inTurn(() => this.saveNow(draft, isNew, ask))
  }

  async remove(name: string): Promise<void> {
    const { written } = await this.find(name)
    await this.workspace.editConfig((config) => [
      ...asking(config, name, false),
      (text) => withServer(text, indexOf(config, name), null),
    ])
    await this.forget(ownSecrets(written))
    await this.servers.follow()
  }

  async setEnabled(name: string, enabled: boolean, ask: Ask): Promise<void> {
    const { entry, written, config } = await this.find(name)
    if (enabled && !config.tools.mcp.enabled) {
      const hint = 'Remove enabled = false from [tools.mcp] in config.toml.'
      throw new InputError('mcp-off', 'All MCP servers are switched off.', hint)
    }
    if (enabled && !(await ask(consentFor(draftOf(written, name, entry.transport))))) return
    await this.change(name, written, { enabled: enabled ? undefined : false })
    await this.servers.follow()
  }

  async setTool(name: string, tool: string, enabled: boolean): Promise<void> {
    const literal = tool.replaceAll('${', () => '$${')
    await this.workspace.editConfig((config) => [
      (text) => {
        const index = indexOf(config, name)
        const { enabled_tools: only = [], disabled_tools = [] } = writtenServers(text)[index] ?? {}
        const off = disabled_tools.filter((entry) => entry !== literal)
        if (!enabled) return withServer(text, index, { disabled_tools: [...off, literal] })
        if (matchesAny(off, tool)) {
          const hint = 'Change its disabled_tools in config.toml.'
          throw new InputError('mcp-tool-off', `A pattern switches ${tool} off.`, hint)
        }
        return withServer(text, index, {
          disabled_tools: off.length > 0 ? off : undefined,
          ...(only.length > 0 && !matchesAny(only, tool) && { enabled_tools: [...only, literal] }),
        })
      },
    ])
  }

  setAsks(name: string, asks: boolean): Promise<void> {
    return this.workspace.editConfig((config) => {
      indexOf(config, name)
      return asking(config, name, asks)
    })
  }

  private async saveNow(draft: McpDraft, isNew: boolean, ask: Ask): Promise<boolean> {
    const { name } = draft
    const { config, text, secretNames } = await this.read()
    const { servers } = config.tools.mcp
    const twin = isNew && servers.find((other) => approvalGlob(config, other.name) === approvalGlob(config, name))
    if (twin) throw new InputError('mcp-exists', `There is a server "${twin.name}" already.`, 'Choose another name.')
    const index = isNew ? servers.length : indexOf(config, name)
    const before = writtenServers(text)[index]
    const labels = await this.workspace.savedLabels()
    const { changes, secrets, consent } = planSaving(draft, before, [...secretNames, ...labels.map(({ name }) => name)])
    if (!consent) return true
    // So that the user is not asked about what could not be saved.
    parseConfig(withServer(text, index, changes), this.workspace.configFile)
    if (!(await ask(consent))) return false
    try {
      for (const [name, value] of secrets) await (await this.workspace.vault()).set({ kind: 'secret', name }, value)
      if (before) await this.change(name, before, changes)
      else await this.workspace.editConfig(() => [(text) => withServer(text, writtenServers(text).length, changes)])
    } finally {
      await this.forget([...secrets.keys(), ...ownSecrets(before ?? {})])
    }
    return true
  }

  /** The user agreed to a change of the server as it was `before`, and to no other. */
  private change(name: string, before: WrittenServer, changes: WrittenServer): Promise<void> {
    return this.workspace.editConfig((config) => [
      (text) => {
        const index = indexOf(config, name)
        if (isDeepStrictEqual(writtenServers(text)[index], before)) return withServer(text, index, changes)
        throw new InputError('mcp-changed', `"${name}" was changed meanwhile.`, 'Check it, and try again.')
      },
    ])
  }

  /** Clears those of these secrets that nothing asks for. One that a locked vault keeps can be removed under Secrets. */
  private async forget(names: string[]): Promise<void> {
    if (names.length === 0) return
    const { secretNames } = await this.read()
    for (const { name, usedBy } of await this.workspace.secrets()) {
      if (!names.includes(name) || usedBy.length > 0 || secretNames.includes(name)) continue
      await (await this.workspace.vault()).clear({ kind: 'secret', name }).catch(() => {})
    }
  }

  private async find(name: string) {
    const { config, text } = await this.read()
    const index = indexOf(config, name)
    const [entry, written] = [config.tools.mcp.servers[index], writtenServers(text)[index]]
    if (!entry || !written) throw unknown(name)
    return { config, entry, written }
  }

  /** Both from one reading of the file, so that they agree. */
  private async read() {
    const { configFile } = this.workspace
    const text = existsSync(configFile) ? await readUserText(configFile) : ''
    return { text, ...parseConfig(text, configFile) }
  }
}

const unknown = (name: string) =>
  new InputError('mcp-unknown', `There is no MCP server "${name}".`, 'Choose one from the list.')

function indexOf({ tools }: Config, name: string): number {
  const index = tools.mcp.servers.findIndex((server) => server.name === name)
  if (index < 0) throw unknown(name)
  return index
}

function asking(config: Config, name: string, asks: boolean): ConfigEdit[] {
  const glob = approvalGlob(config, name)
  const globs = config.tools.approval.require_approval
  if (globs.includes(glob) === asks) return []
  const value = asks ? [...globs, glob] : globs.filter((other) => other !== glob)
  return [{ path: ['tools', 'approval', 'require_approval'], value }]
}
