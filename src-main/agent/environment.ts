import type { Duplex, Readable } from 'node:stream'
import type { Preparation } from '../contract/run-events.ts'
import type { Access, InstallNetwork, Network, SandboxInUse } from '../contract/settings.ts'
import type { TerminalSize } from '../contract/workbench.ts'

export const OUTPUTS_FOLDER = '/outputs'

export interface Mount {
  /** Absolute, with links resolved. */
  hostPath: string
  sandboxPath: string
  access: Access
}

export interface Installation {
  tool: string
  install: string[]
  verify: string[]
  /** For a place that outlives the run. */
  uninstall?: string[]
}

/** What a sandbox is built from. It holds no secret and no file's content, so one can be built ahead of its run. */
export interface SandboxSpec {
  mount?: Mount
  installations: Installation[]
  network: Network
  installNetwork: InstallNetwork
  /** A company CA to trust while installing. */
  caFile?: string
  /** Without one, the default image is built on `baseImage`. */
  image?: string
  baseImage: string
  overlay: boolean
  limits: { memoryMb: number; cpus: number; processes: number }
  /** The run's time limit, for a place that can end an orphan by itself. */
  timeoutSeconds?: number
}

export interface FileCopy {
  /** A file or a folder. */
  hostPath: string
  /** Absolute. */
  sandboxPath: string
  /** Replaces the mode of each file. */
  mode?: number
}

export interface Progress {
  notice(level: 'info' | 'warning', text: string): void
  /** Returns the way to say how it ended. */
  begin(preparation: Preparation): (status: 'ok' | 'failed' | 'cached') => void
  output(text: string): void
}

export interface Watch {
  progress: Progress
  signal: AbortSignal
}

/** Where the connections of a sandbox with no network of its own go. Each speaks to an HTTP proxy. */
export interface Gateway {
  /** `dial` connects to a port in the sandbox, and gives nothing when nothing listens there. */
  accept(connection: Duplex, dial: (port: number) => Promise<Duplex | undefined>): void
}

export interface StartOptions extends Watch {
  /** For the networks `listed` and `web`. */
  gateway?: Gateway
  variables: Record<string, string>
  copies: FileCopy[]
  /** Under `review`: earlier changes to lay over the folder. They count as this sandbox's own. */
  seed?: AsyncIterable<Entry>
  /** Runs the verify lists even when they have passed before. */
  verifyAgain?: boolean
  /** An existing folder on the host for what the environment needs to recover the bot's work after a crash. */
  stateFolder: string
  /** Docker calls it before its long wait, when other work no longer holds up its many short requests. */
  onWaiting?: () => void
}

export interface ExecuteOptions {
  timeoutSeconds: number
  signal: AbortSignal
  /** Standard output and error together, as they arrive. */
  onOutput: (text: string) => void
}

export interface CommandResult {
  exitCode: number
  timedOut: boolean
}

export interface ReadFileOptions {
  maxBytes: number
  signal: AbortSignal
}

/** A pipe or a device counts as missing. */
export type SandboxFile = { bytes: Uint8Array } | { fault: 'missing' | 'folder' | 'too-large' | 'unreadable' }

/** `path` is relative, with `/` between its parts. It comes from the sandbox, so nothing about it can be trusted. */
export type Entry = { path: string; mtimeMs?: number } & (
  | { kind: 'file'; mode: number; size?: number; content: Readable }
  /** Another name for the file that came earlier at `target`. */
  | { kind: 'hardlink'; mode: number; target: string }
  | { kind: 'symlink'; target: string }
  | { kind: 'directory'; mode: number }
  /** Gone, with all that was below it. */
  | { kind: 'absent' }
)

/** What a path of the user's folder holds. */
type Held = { kind: 'file'; sha256: string } | { kind: 'symlink'; target: string } | { kind: 'directory' } | null

/** What a bot left behind. Read each file's content before asking for the next entry. */
export interface Remains {
  /** The bot had `read-write` access to a copy of the folder, so its changes have yet to be applied. */
  awaitsApply?: boolean
  /** For a copy: whether the bot began with the same there. Times do not show what was moved or deleted meanwhile. */
  wasGiven?: (path: string, now: Held) => boolean
  /** The sandbox's disk keeps no modes, so those of its entries are the usual ones, and no change. */
  hasNoModes?: boolean
  /** Under `review` and `auto-apply`, or with `awaitsApply`: every path in the folder that the bot may have touched, as it is now. */
  folder(): AsyncIterable<Entry>
  /** All that is under `/outputs`. */
  outputs(): AsyncIterable<Entry>
}

export interface OpenedSandbox {
  kind: SandboxInUse
  environment: Environment
  /** For the model. */
  description: string
  /** In words, when it is on another computer. */
  remote?: string
}

/** A sandbox whose run ended without saving its work. */
export interface AbandonedSandbox {
  remains: Remains
  remove(): Promise<void>
  /** Lets go of it, when its work could not be saved. */
  abandon?(): void
}

/** A shell on a terminal, for a person. It lasts until they leave it or its environment stops. */
export interface InteractiveShell {
  /** Text, which ends with the shell. While it is not read, the program that prints waits. */
  output: Readable
  write(text: string): void
  resize(size: TerminalSize): void
}

export interface Environment {
  /** Even under `read-write`, the bot's changes reach the folder only when the run ends. */
  readonly appliesLater?: boolean
  /** Resolves once a command can run, in the mounted folder. `stop` must be called even when this rejects. */
  start(options: StartOptions): Promise<void>
  /**
   * One command at a time, in a shell that keeps its directory and exported variables whatever the last command did.
   * A command that fails or times out resolves. An abort or a broken sandbox rejects, promptly.
   */
  execute(command: string, options: ExecuteOptions): Promise<CommandResult>
  /** The file as the next command would see it, from the shell's directory. No path or link leads out of the sandbox. */
  readFile(path: string, options: ReadFileOptions): Promise<SandboxFile>
  /** Where Botyard's own paths, such as `/outputs`, cannot be had: puts the real ones into a text. Valid after `start`. */
  relocate?(text: string): string
  /** Where installing has other rights than a run: runs a tool's uninstall list with those, on a throwaway copy. */
  uninstall?(tool: string, commands: readonly string[], watch: Watch): Promise<void>
  /** With the rights, directory and exported variables that the next command would have. */
  openTerminal?(size: TerminalSize, signal: AbortSignal): Promise<InteractiveShell>
  /** About how many bytes the bot has written, outside a folder that it changes directly. At any time after `start`. */
  written?(): Promise<number>
  /** What `halt` would hand over, while the sandbox goes on. It may fail while a command is changing files. */
  peek?(): Remains
  /** Lays entries over a folder in the sandbox, with no more rights than the bot has. */
  receive(folder: string, entries: AsyncIterable<Entry>, signal: AbortSignal): Promise<void>
  /** Ends every process, and hands over what is left. Valid between a successful `start` and `stop`. */
  halt?(): Promise<Remains>
  /**
   * After `halt`: starts it for another run, with its own files, directory and exports, and a new view of the folder.
   * `stop` must be called even when this rejects.
   */
  restart?(options: StartOptions): Promise<void>
  /** Lets go of a sandbox whose work could not be saved, and leaves it to a later recovery. */
  abandon?(): void
  /** Removes all that `start` made. Safe to call at any moment, and more than once. */
  stop(): Promise<void>
}

export type Shell = Pick<Environment, 'execute'>

/** Runs a command of Botyard's own, and gathers its output. */
export async function capture(shell: Shell, command: string, signal: AbortSignal, timeoutSeconds = 600) {
  let output = ''
  const { exitCode } = await shell.execute(command, { timeoutSeconds, signal, onOutput: (text) => (output += text) })
  return { exitCode, output }
}
