import type { Problem } from './errors.ts'
import type { Preparation } from './run-events.ts'

/** A tool's file, whether or not it holds a valid tool. */
export interface ToolEntry {
  file: string
  builtIn: boolean
  /** The file's own, when it gives none. */
  name: string
  description?: string
  /** Absent when the file cannot be read as text. */
  text?: string
  problem?: Problem
  /** An earlier file that gives the same name, and so is the one that bots get. */
  hiddenBy?: string
  /** The names of bots. */
  usedBy: string[]
  /** The text that last passed, if the files that it copies have not changed since. */
  verified?: { text: string; at: number }
}

/** The text on screen, saved or not. */
export interface ToolDraft {
  file: string
  text: string
}

export interface AddedTool {
  file: string
  /** What the user should know about how it was added. */
  notes: string[]
}

export interface TerminalSize {
  columns: number
  rows: number
}

export type StepStatus = 'going' | 'ok' | 'failed' | 'cached'

/** What happens while a tool is verified or tried. `ended` comes last, once the sandbox is gone. */
export type SessionEvent =
  | { type: 'output'; text: string }
  | { type: 'step'; step: Preparation; status: StepStatus }
  | { type: 'ready' }
  | { type: 'ended'; problem?: Problem }
