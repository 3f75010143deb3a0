import type { Progress, Watch } from '../agent/environment.ts'
import { Redactor } from '../agent/redactor.ts'
import { isUnconfined } from '../common/sandbox-kinds.ts'
import type { AskConsent, HostToolFacts } from '../contract/consent.ts'
import { BotyardError, InputError, stopped, toProblem } from '../contract/errors.ts'
import type { FlatRequest } from '../contract/run-request.ts'
import type { ToolFile } from '../contract/tool-definition.ts'
import type { SessionEvent, TerminalSize, ToolDraft } from '../contract/workbench.ts'
import type { Sandboxes } from '../environments/sandboxes.ts'
import { confirmBroadFolders, confirmTools, hostToolFacts } from '../runs/consents.ts'
import { sandboxSpecOf } from '../runs/plan.ts'
import { Terminal } from '../runs/run-log.ts'
import { snapshotOf } from '../tools/host/snapshot.ts'
import { needsOf, resolveCopy } from '../tools/tool-needs.ts'
import { ToolEditor } from '../workspace/tool-editor.ts'
import type { Workspace } from '../workspace/workspace.ts'
import { WorkbenchSession } from './session.ts'
import { masking, tryTool, verifyHostTool, verifyTool } from './trials.ts'

export interface VerifyOptions extends Watch, Pick<FlatRequest, 'image' | 'installNetwork' | 'sandbox'> {
  /** Installs again, though the install list has not changed. */
  rebuild?: boolean
  ask?: AskConsent
}

export interface TryOptions {
  /** A file or folder, copied to where the shell starts. */
  sample?: string
  size: TerminalSize
  ask: AskConsent
}

/** Verifies, tries and trusts a tool, with no bot. */
export class Workbench {
  private readonly toolEditor: ToolEditor
  private readonly sessions = new Map<string, WorkbenchSession>()

  constructor(
    private readonly workspace: Workspace,
    private readonly sandboxes: Sandboxes,
  ) {
    this.toolEditor = new ToolEditor(workspace)
  }

  async verify(tool: ToolFile, options: VerifyOptions): Promise<void> {
    const { config, needs, spec } = await this.prepare(tool, options)
    if (needs.host) return verifyHostTool(needs, options)
    if (options.rebuild) await this.sandboxes.forgetTool(tool.definition.name)
    // Verifying promises a clean sandbox and asks nothing, so a default must not take it out of one.
    const usual = isUnconfined(config.sandbox.kind) ? 'auto' : config.sandbox.kind
    const { environment } = await this.sandboxes.open(options.sandbox ?? usual, spec, options.progress)
    await verifyTool(environment, needs, options)
  }

  /** Lets an external tool, exactly as it is now, run on this computer. Resolves to what that allows. */
  async trust(tool: ToolFile): Promise<HostToolFacts> {
    const { name, tool_type } = tool.definition
    if (tool_type !== 'external') {
      throw new InputError('not-external', `The tool "${name}" runs in the sandbox.`, 'It needs no trust.')
    }
    const snapshot = await snapshotOf(tool)
    await this.workspace.consents.hostTools.add(tool.file, snapshot.fingerprint)
    return hostToolFacts(tool, snapshot)
  }

  /** A draft that passes is remembered. */
  startVerifying(draft: ToolDraft, options: Pick<VerifyOptions, 'rebuild' | 'ask'>): WorkbenchSession {
    const { toolEditor } = this
    const tool = toolEditor.parse(draft)
    return this.start((session) =>
      toolEditor.verifications.record(draft, () =>
        this.verify(tool, { ...options, progress: progressOf(session), signal: session.signal }),
      ),
    )
  }

  startTrying(draft: ToolDraft, { sample, size, ask }: TryOptions): WorkbenchSession {
    const tool = this.toolEditor.parse(draft)
    return this.start(async (session) => {
      if (tool.definition.tool_type === 'external') {
        const message = 'This tool runs on this computer, outside the sandbox, so there is no sandbox to try it in.'
        throw new InputError('external-tool', message, 'Verify it, or give it to a bot.')
      }
      const docker = await this.sandboxes.dockerState()
      if (!docker.ready) {
        throw new BotyardError('needs-docker', `Try it needs Docker. ${docker.problem.message}`, docker.problem.hint)
      }
      const samples = sample ? [await resolveCopy({ src: sample, dest: '/workdir/' }, '.', 'You chose')] : []
      const paths = samples.map(({ hostPath }) => hostPath)
      await confirmBroadFolders(paths, ask)

      const { needs, spec } = await this.prepare(tool, { ask, progress: progressOf(session) })
      const progress = masking(progressOf(session), needs)
      const { environment } = await this.sandboxes.open('docker', spec, progress)
      await tryTool(environment, { needs, samples, size, progress, session })
    })
  }

  session(id: string): WorkbenchSession | undefined {
    return this.sessions.get(id)
  }

  /** A session is forgotten once its last event has been read. */
  async next(id: string): Promise<SessionEvent[]> {
    const events = (await this.sessions.get(id)?.next()) ?? [{ type: 'ended', problem: toProblem(stopped()) }]
    if (events.at(-1)?.type === 'ended') this.sessions.delete(id)
    return events
  }

  /** For a session whose reader has gone. */
  async abandon(session: WorkbenchSession): Promise<void> {
    session.stop()
    await session.finished
    this.sessions.delete(session.id)
  }

  /** Ends all that is going, and resolves when its sandboxes are gone. */
  async close(): Promise<void> {
    await Promise.all([...this.sessions.values()].map((session) => this.abandon(session)))
  }

  private start(work: (session: WorkbenchSession) => Promise<void>): WorkbenchSession {
    const session = new WorkbenchSession(work)
    this.sessions.set(session.id, session)
    return session
  }

  private async prepare(tool: ToolFile, options: Omit<VerifyOptions, 'signal'>) {
    const { workspace } = this
    const [config, needs] = await Promise.all([workspace.config(), needsOf(tool, workspace, options.progress)])
    await confirmTools([needs], workspace.consents, options.ask)
    const spec = sandboxSpecOf({ config, tools: [needs], request: options, settings: { image: options.image } })
    return { config, needs, spec }
  }
}

/** Laid out as in a run. Masking comes before this, where the secrets are known. */
function progressOf(session: WorkbenchSession): Progress {
  const terminal = new Terminal(new Redactor([]), (text) => session.emit({ type: 'output', text }))
  return {
    notice: (_level, text) => terminal.remark(text),
    output: (text) => terminal.output(text),
    begin(step) {
      if (step.index === undefined || step.stage === 'files') terminal.remark(step.label)
      else terminal.prompt(step.label)
      session.emit({ type: 'step', step, status: 'going' })
      return (status) => {
        terminal.endOutput()
        session.emit({ type: 'step', step, status })
      }
    },
  }
}
