import type { Tool } from '../agent/tool.ts'
import { messageOf } from '../contract/errors.ts'
import { HostPolicy, type HostRequest } from '../network/host-policy.ts'
import { HostProxy, type Traffic } from '../network/host-proxy.ts'
import { unlessAborted } from '../platform/async.ts'
import { BotEditor } from '../workspace/bot-editor.ts'
import type { Workspace } from '../workspace/workspace.ts'
import type { Dialogue } from './dialogue.ts'
import { hasFile, type Plan } from './plan.ts'
import type { RunLog } from './run-log.ts'

const [ONCE, ALWAYS, NEVER] = ['Allow once', 'Allow for this bot', 'Don’t allow']
/** So that a bot which tries names without end cannot fill the log. */
const MOST_HOSTS = 500
const MOST_NOTES = 10

interface Surroundings {
  workspace: Workspace
  log: RunLog
  dialogue: Dialogue
}

/** One sandbox's way out. It asks the user about new hosts, and tells the log and the model what came of each. */
export class RunNetwork implements Traffic {
  private readonly closing = new AbortController()
  private readonly known = new Set<string>()
  private readonly uncounted = new Map<string, { sent: number; received: number }>()
  private readonly notes = new Set<string>()
  private asking: Promise<unknown> = Promise.resolve()
  readonly proxy: Promise<HostProxy>

  constructor(
    private readonly plan: Plan,
    private readonly run: Surroundings,
  ) {
    const { network, allow_hosts: hosts = [], ask_for_hosts } = plan.settings
    const ask = ask_for_hosts ? (request: HostRequest) => (this.asking = this.ask(request)) : undefined
    this.proxy = HostProxy.open(
      new HostPolicy({ web: network === 'web', hosts, ask }),
      this,
      plan.config.network.ca_file,
    )
  }

  contacted(given: string, sent: number, received: number): void {
    const host = this.isNew(`to ${given}`) === undefined ? 'other hosts' : given
    const before = this.uncounted.get(host)
    this.uncounted.set(host, { sent: sent + (before?.sent ?? 0), received: received + (before?.received ?? 0) })
    // A crash must not take the contact itself off the receipt.
    if (!before) this.run.log.emit({ type: 'host.contacted', host, sent: 0, received: 0 })
  }

  refused(host: string, reason: string): void {
    if (this.isNew(`not to ${host}`)) this.run.log.emit({ type: 'host.refused', host, text: reason })
    if (this.notes.size < MOST_NOTES)
      this.notes.add(`the connection to ${host} was refused. ${reason} Do not look for a way around that.`)
  }

  /** A program says little of why its proxy refused it, so the result of the call does. */
  explaining(tool: Tool): Tool {
    return {
      ...tool,
      run: async (input, signal) => {
        const result = await tool.run(input, signal)
        await unlessAborted(this.asking, signal)
        await this.count()
        const notes = [...this.notes].map((note) => `\n[Botyard: ${note}]`)
        this.notes.clear()
        return { ...result, text: result.text + notes.join('') }
      },
    }
  }

  /** Never rejects. */
  async close(): Promise<void> {
    this.closing.abort()
    await this.asking
    await this.proxy.then((proxy) => (proxy.close(), this.count())).catch(() => {})
  }

  private isNew(key: string): boolean | undefined {
    if (this.known.has(key)) return false
    return this.known.size < MOST_HOSTS ? Boolean(this.known.add(key)) : undefined
  }

  private async count(): Promise<void> {
    ;(await this.proxy).countOpen()
    for (const [host, bytes] of this.uncounted) {
      if (bytes.sent + bytes.received > 0) this.run.log.emit({ type: 'host.contacted', host, ...bytes })
      this.uncounted.set(host, { sent: 0, received: 0 })
    }
  }

  private async ask({ entry, place, name }: HostRequest): Promise<boolean | undefined> {
    const { dialogue, workspace, log } = this.run
    const { bot, settings } = this.plan
    if (!dialogue.isAttended) return undefined
    const text = [
      `${settings.name} wants to contact ${name ? `${name}, which leads to ${entry}` : entry}.`,
      place && `That is an address on ${place}.`,
      'It could send there whatever it has read. “Once” lasts until this run ends.',
    ]
    const choices = hasFile(bot) ? [ONCE, ALWAYS, NEVER] : [ONCE, NEVER]
    const question = { text: text.filter(Boolean).join(' '), choices, host: entry }
    const answer = await dialogue.ask(question, this.closing.signal).catch(() => undefined)
    if (answer !== ONCE && answer !== ALWAYS) return answer === undefined ? undefined : false
    this.notes.add(`the user has allowed ${entry}. If a command gave up meanwhile, run it again.`)
    if (answer === ALWAYS && hasFile(bot)) {
      await new BotEditor(workspace).allowHost(bot, entry).catch((error: unknown) => {
        log.progress.notice('warning', `${entry} is allowed only for this run. ${messageOf(error)}`)
      })
    }
    return true
  }
}
