import type { Entry, FileCopy, SandboxFile } from '../../agent/environment.ts'
import type { Layout } from './layout.ts'

/** What carries over between commands. The main thread holds it, so it outlives a worker and never reaches the disk. */
export interface ShellState {
  directory: string
  exported: Record<string, string>
  unexported: Record<string, string>
}

export interface WorkerSetup {
  layout: Layout
  /** One Int32: how many pieces of output the main thread has yet to take. */
  backlog: SharedArrayBuffer
}

/** A file's content waits on the host at `staged`. */
export type StagedEntry =
  Exclude<Entry, { kind: 'file' }> | { kind: 'file'; path: string; mode: number; mtimeMs?: number; staged: string }

export type Request =
  | { type: 'run'; command: string; state: ShellState }
  | { type: 'read'; path: string; maxBytes: number }
  | { type: 'copy'; copy: FileCopy }
  | { type: 'plant'; folder: string; entry: StagedEntry }

export type Report =
  | { type: 'output'; text: string }
  | { type: 'state'; state: ShellState }
  | { type: 'file'; file: SandboxFile }
  /** Also sent once unasked, when the worker is ready. */
  | { type: 'done'; exitCode: number }
  | { type: 'failed'; message: string }
