import '@xterm/xterm/css/xterm.css'
import { FitAddon } from '@xterm/addon-fit'
import { Terminal } from '@xterm/xterm'
import { create } from 'zustand'
import type { Problem } from '../../src-main/contract/errors.ts'
import type { ToolDraft } from '../../src-main/contract/workbench.ts'
import { call } from '../ipc/client.ts'
import { terminalOptions } from '../ui/terminal-themes.ts'
import { followSession } from './follow-session.ts'

export interface Trial {
  text: string
  sample?: string
  phase: 'preparing' | 'open' | 'ended'
  /** These outlive the component that shows them, so the shell goes on behind other screens. */
  terminal: Terminal
  fit: FitAddon
  sessionId?: string
  problem?: Problem
}

const HIDE_CURSOR = '\x1b[?25l'

/** By file. */
export const useTrials = create<Record<string, Trial | undefined>>(() => ({}))
/** The file to try tools on. */
export const useSample = create<{ path?: string }>(() => ({}))

export async function startTrial({ file, text }: ToolDraft): Promise<void> {
  const earlier = useTrials.getState()[file]
  if (earlier && earlier.phase !== 'ended') return
  earlier?.terminal.dispose()

  const { terminal, fit } = createTerminal()
  const sample = useSample.getState().path
  let state: Trial = { text, sample, phase: 'preparing', terminal, fit }
  const update = (change: Partial<Trial>) => useTrials.setState({ [file]: (state = { ...state, ...change }) })
  const size = () => ({ columns: terminal.cols, rows: terminal.rows })
  update({})

  async function start() {
    const { sessionId } = await call('tools.try', { file, text, sample, size: size() })
    const resize = () => void call('tools.resize', { sessionId, size: size() })
    terminal.onData((text) => void call('tools.type', { sessionId, text }))
    terminal.onResize(resize)
    resize()
    update({ sessionId })
    return sessionId
  }
  const problem = await followSession(start, async (event) => {
    if (event.type === 'output') await new Promise<void>((shown) => terminal.write(event.text, shown))
    if (event.type !== 'ready') return
    terminal.options = { convertEol: false, disableStdin: false }
    update({ phase: 'open' })
  })
  terminal.options.disableStdin = true
  terminal.write(HIDE_CURSOR)
  update({ phase: 'ended', problem: problem?.code === 'stopped' ? undefined : problem })
}

export function endTrial(file: string): void {
  const sessionId = useTrials.getState()[file]?.sessionId
  if (sessionId) void call('tools.stop', { sessionId })
}

function createTerminal() {
  // It takes no input until the shell opens, since the install has no terminal.
  const terminal = new Terminal({ ...terminalOptions, scrollback: 10_000 })
  terminal.attachCustomKeyEventHandler(({ key, shiftKey, ctrlKey }) => {
    const leaves = key === 'Tab' && (shiftKey || terminal.options.disableStdin)
    const usesClipboard = ctrlKey && (key === 'v' || (key === 'c' && terminal.hasSelection()))
    return !leaves && !usesClipboard
  })
  const fit = new FitAddon()
  terminal.loadAddon(fit)
  return { terminal, fit }
}
