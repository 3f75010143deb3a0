import type { Readable, Writable } from 'node:stream'
import type { FileCopy, SandboxSpec, Watch } from '../../agent/environment.ts'
import type { BotyardError } from '../../contract/errors.ts'

export interface HostProcess {
  /** Ending it must reach the script as the end of its input. */
  stdin: Writable
  stdout: Readable
  stderr: Readable
  /** Never rejects. `undefined` when the status never came. Both output streams end too, however it ended. */
  exit: Promise<number | undefined>
  /** Lets go of it. Its input ends. */
  close(): void
}

/** Installing tools and putting copies in place may take more rights than the bot has. */
export type Role = 'bot' | 'installer'

/** What another process needs to find a sandbox again. It is stored, so it holds no secret. */
export type HostAddress = Record<string, string | number | undefined>

/** A place where Botyard can start bash, and no more. `HostedEnvironment` builds all the rest on that. */
export interface Host {
  readonly kind: 'kubernetes' | 'ssh' | 'local'
  /** Known before `open`, so that it is on disk before there is anything to find. */
  readonly address: HostAddress
  /**
   * Set when the place outlives the run, and the same for all runs that share it. Tools are then uninstalled, and
   * Botyard's paths lie under a scratch folder. Otherwise the place is the run's alone, and paths are as in Docker.
   */
  readonly shared?: { name: string; scratchParent?: string }
  /** Resolves once `spawn` works. `close` is called even when this rejects. */
  open(spec: SandboxSpec, watch: Watch & { copies?: readonly FileCopy[] }): Promise<void>
  /** Reaches the place again, after a lost connection or in another process. False when it is gone for good. */
  reopen(): Promise<boolean>
  /** Between installing and the first command of the bot or of a tool's setup. */
  seal?(spec: SandboxSpec, watch: Watch): Promise<void>
  /** Starts `bash -c script` in a session of its own. */
  spawn(script: string, role: Role): Promise<HostProcess>
  /** Asked when a process ends unbidden. `undefined` when the place itself is well. Never rejects. */
  whyLost(): Promise<BotyardError | undefined>
  /** Removes what `open` made. Safe to call at any moment, and more than once. */
  close(): Promise<void>
  /** Lets go of the place and leaves it as it is. Nothing of it may keep this process alive afterwards. */
  disconnect(): void
}
