import { create } from 'zustand'
import type { YamlPath } from '../../src-main/common/tool-text.ts'
import type { Problem } from '../../src-main/contract/errors.ts'
import type { ToolStage } from '../../src-main/contract/tool-definition.ts'
import type { StepStatus, ToolDraft } from '../../src-main/contract/workbench.ts'
import { call } from '../ipc/client.ts'
import { refresh } from '../ipc/queries.ts'
import { followSession } from './follow-session.ts'
import { textOf, toolEntriesQuery, useToolView } from './store.ts'

export const stageKeys = {
  install: 'install_commands',
  verify: 'verify_commands',
  files: 'files_to_copy',
  setup: 'setup_commands',
  uninstall: 'uninstall_commands',
} as const satisfies Record<ToolStage, string>

export interface Verification {
  startedAt: number
  text: string
  going: boolean
  sessionId?: string
  /** By `markKey`. */
  marks: Record<string, StepStatus>
  failedAt?: YamlPath
  problem?: Problem
}

/** With no index, it stands for the whole list. */
export const markKey = (stage: string, index?: number) => `${stage}:${index ?? 'all'}`

/** The latest of each file. */
export const useVerifications = create<Record<string, Verification>>(() => ({}))
/** Kept apart, so that bulk output renders nothing. */
export const verifyOutput = create<Record<string, string[]>>(() => ({}))
/** A place that the editor should show. It takes the request away when it has. */
export const useJumpTarget = create<{ to?: { file: string; path: YamlPath } }>(() => ({}))

export function jumpTo(file: string, path: YamlPath): void {
  useJumpTarget.setState({ to: { file, path } })
  useToolView.setState({ view: 'yaml' })
}

export async function verify({ file, text }: ToolDraft, rebuild = false): Promise<void> {
  if (useVerifications.getState()[file]?.going) return
  let state: Verification = { startedAt: Date.now(), text, going: true, marks: {} }
  const update = (change: Partial<Verification>) =>
    useVerifications.setState({ [file]: (state = { ...state, ...change }) })
  const output: string[] = []
  verifyOutput.setState({ [file]: output })
  update({})
  useToolView.setState({ file, test: 'verify', testsOpen: true })

  async function start() {
    const { sessionId } = await call('tools.verify', { file, text, rebuild })
    update({ sessionId })
    return sessionId
  }
  const problem = await followSession(start, (event) => {
    if (event.type === 'output') {
      output.push(event.text)
      verifyOutput.setState({ [file]: output })
    }
    if (event.type !== 'step') return
    const { stage, index } = event.step
    update({ marks: { ...state.marks, [markKey(stage, index)]: event.status } })
    if (event.status === 'failed' && stage !== 'image') update({ failedAt: [stageKeys[stage], index ?? 0] })
  })
  await refresh(toolEntriesQuery)
  update({ going: false, problem })
  // Someone who has gone on editing keeps their place.
  const isOnScreen = useToolView.getState().file === file && textOf(file) === text
  if (state.failedAt && isOnScreen) jumpTo(file, state.failedAt)
}

export function stopVerifying(file: string): void {
  const { sessionId, going } = useVerifications.getState()[file] ?? {}
  if (going && sessionId) void call('tools.stop', { sessionId })
}
