import { createReadStream, createWriteStream } from 'node:fs'
import { mkdtemp, rm } from 'node:fs/promises'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import type { Readable, Writable } from 'node:stream'
import { pipeline } from 'node:stream/promises'
import { OUTPUTS_FOLDER, type Entry, type FileCopy, type Remains } from '../../agent/environment.ts'
import { BotyardError } from '../../contract/errors.ts'
import { escapeRegExp, quote } from '../../platform/escape.ts'
import { entriesIn, sendCopy, type User } from '../copy/archive.ts'
import { changesIn, wasSent, type Fingerprints } from '../copy/fingerprints.ts'
import type { HostedRecord } from '../records.ts'
import { ShellSession } from '../shell/shell-session.ts'
import type { Host, HostProcess, Role } from './host.ts'
import { endProcesses, keeper, keepFile, marked, withReceipt } from './scripts.ts'

const MAX_KEPT_TEXT = 2000

interface RunOptions {
  role?: Role
  input?: Readable
  /** Not together with `input`. */
  output?: Writable
  signal?: AbortSignal
}

/** One run's processes and files on a host. */
export class Site {
  private keeper?: HostProcess

  constructor(
    readonly host: Host,
    readonly record: HostedRecord,
  ) {}

  /** Runs a script of Botyard's own to its end, and resolves to what it printed. */
  async run(script: string, { role = 'bot', input, output, signal }: RunOptions = {}): Promise<string> {
    signal?.throwIfAborted()
    const receipt = withReceipt(script)
    const child = await this.host.spawn(output ? receipt.script : script, role)
    const close = () => child.close()
    signal?.addEventListener('abort', close)
    try {
      const unreadable = new Promise<never>((_, reject) => input?.on('error', reject))
      // The script's status tells more than a broken pipe does.
      child.stdin.on('error', () => {})
      input?.pipe(child.stdin)
      const acknowledged = (all: AsyncIterable<Buffer>) => receipt.output(all, () => child.stdin.end())
      const printed = output ? pipeline(child.stdout, acknowledged, output).then(() => '') : endOf(child.stdout)
      const ended = Promise.all([child.exit, printed, endOf(child.stderr)])
      const [status, text, complaint] = await Promise.race([ended, unreadable]).finally(() => signal?.throwIfAborted())
      if (status === 0) return text
      const message = `Botyard's own command failed there: ${complaint.trim() || `status ${status ?? 'unknown'}`}`
      const hint = 'The place needs bash, coreutils, grep and tar, and free disk space that you may write to.'
      throw (await this.host.whyLost()) ?? new BotyardError('sandbox-failed', message, hint)
    } finally {
      signal?.removeEventListener('abort', close)
      input?.destroy()
      close()
    }
  }

  /** Starts the keeper, or a new one if the bot has killed it. */
  async keep(): Promise<void> {
    if (this.keeper) return
    const child = (this.keeper = await this.host.spawn(keeper(this.record.id, this.record.root), 'bot'))
    child.stdin.on('error', () => {})
    child.stdout.resume()
    child.stderr.resume()
    void child.exit.then(() => this.keeper === child && (this.keeper = undefined))
  }

  newShell(role: Role): ShellSession {
    const { host, record } = this
    return new ShellSession({
      open: async (script, { stdout, stderr, closed }) => {
        const child = await host.spawn(marked(record.id, script, host.shared ? undefined : '/root'), role)
        child.stdout.on('data', stdout)
        child.stderr.on('data', stderr)
        child.stdin.on('error', closed)
        void child.exit.then(closed)
        return { write: (data) => void child.stdin.write(data), close: () => child.close() }
      },
      runAside: (script) => {
        if (role === 'bot') this.keeper?.stdin.write(`eval ${quote(script)}\n`)
        else this.run(script, { role }).catch(() => {})
      },
    })
  }

  upload(copy: FileCopy, user: User, role: Role, signal: AbortSignal): Promise<Fingerprints> {
    const script = `TAR_OPTIONS= tar --numeric-owner -xpf - -C ${quote(this.record.root || '/')}`
    return sendCopy(copy, { user, signal, unpack: (input) => this.run(script, { role, input, signal }) })
  }

  async endProcesses(): Promise<void> {
    await this.run(endProcesses(this.record.id))
  }

  get remains(): Remains {
    const { mount, fingerprints } = this.record
    const folder = () => this.download(mount?.sandboxPath ?? '', (read) => changesIn(read, fingerprints))
    return {
      awaitsApply: fingerprints && mount?.access === 'read-write',
      wasGiven: wasSent(fingerprints),
      async *folder() {
        if (fingerprints) yield* folder()
      },
      outputs: () => this.download(OUTPUTS_FOLDER, (read) => read()),
    }
  }

  /** The whole archive arrives before any of it is used, since a part would look like deleted files. */
  private async *download(
    folder: string,
    use: (read: () => AsyncIterable<Entry>) => AsyncIterable<Entry>,
  ): AsyncGenerator<Entry> {
    const { root } = this.record
    const path = quote(root + folder)
    // From inside, since tar reads a backslash in a name as an escape. What is no folder any more counts as empty.
    const pack = `
      ${root && `[[ -e ${keepFile(root)} ]] || { echo 'its scratch folder has been removed' >&2; exit 1; }`}
      [[ -e ${path} || -L ${path} ]] || mkdir -p ${path}
      if [[ -d ${path} && ! -L ${path} ]]; then cd ${path} && TAR_OPTIONS= COPYFILE_DISABLE=1 tar -cf - .
      else head -c 1024 /dev/zero; fi`
    const spool = await mkdtemp(join(tmpdir(), 'botyard-download-'))
    const file = join(spool, 'folder.tar')
    const fetch = (script: string) => this.run(script, { output: createWriteStream(file) })
    try {
      // The bot may have locked itself out of a file.
      await fetch(pack).catch(() => fetch(`[[ -L ${path} ]] || chmod -R u+rX ${path}; ${pack}`))
      yield* use(() => entriesIn(createReadStream(file)))
    } finally {
      await rm(spool, { recursive: true, force: true })
    }
  }
}

async function endOf(stream: Readable): Promise<string> {
  let text = ''
  for await (const piece of stream.setEncoding('utf8')) text = (text + (piece as string)).slice(-MAX_KEPT_TEXT)
  return text
}

/** Botyard's own paths, such as `/outputs`, on a host where they lie somewhere else. */
export class Paths {
  private readonly real = new Map<string, string>()

  constructor(private readonly root: string) {
    this.add('/workdir')
    this.add(OUTPUTS_FOLDER)
  }

  /** Returns where it really is. */
  add(path: string, real = this.real.get(path) ?? this.root + path): string {
    this.real.set(path, real)
    return real
  }

  relocate(text: string): string {
    if (!this.root) return text
    const longestFirst = [...this.real.keys()].sort((a, b) => b.length - a.length)
    const known = new RegExp(`(?<![\\w./~})-])(?:${longestFirst.map(escapeRegExp).join('|')})(?![\\w-]|\\.\\w)`, 'g')
    return text.replace(known, (path) => this.real.get(path) ?? path)
  }
}
