import { randomBytes } from 'node:crypto'
import { posix } from 'node:path'
import {
  OUTPUTS_FOLDER,
  type CommandResult,
  type Entry,
  type Environment,
  type ExecuteOptions,
  type FileCopy,
  type Progress,
  type Remains,
  type SandboxSpec,
  type StartOptions,
} from '../../agent/environment.ts'
import { BotyardError, InputError, stopped } from '../../contract/errors.ts'
import { quote } from '../../platform/escape.ts'
import type { User } from '../copy/archive.ts'
import { withSeeded } from '../copy/fingerprints.ts'
import { plant } from '../copy/plant.ts'
import { hostedRecord } from '../records.ts'
import { exportCommands, fileReaderIn, placeCopy, runOwnCommand } from '../shell/own-commands.ts'
import { KILLED, type ShellSession } from '../shell/shell-session.ts'
import type { Host } from './host.ts'
import { Installer } from './installer.ts'
import { keepFile, removeScratch, survey } from './scripts.ts'
import { Paths, Site } from './site.ts'

/** An environment on any `Host`. The folder goes there as a copy, unless it is there already and may be changed. */
export class HostedEnvironment implements Environment {
  readonly appliesLater: boolean
  readonly readFile = fileReaderIn(this)
  private readonly site: Site
  private readonly shell: ShellSession
  private readonly installer: Installer
  private paths = new Paths('')
  private bytesGiven = 0
  private user: User = { uid: 0, gid: 0 }
  /** Set while the host is open. */
  private progress?: Progress
  private readonly stopping = new AbortController()
  private starting: Promise<unknown> = Promise.resolve()
  private stopped?: Promise<void>

  constructor(
    private readonly host: Host,
    private readonly spec: SandboxSpec,
  ) {
    const { kind, address } = host
    const { mount } = spec
    this.appliesLater = mount?.access === 'read-write' && kind !== 'local'
    const id = randomBytes(8).toString('hex')
    this.site = new Site(host, { kind, address, id, root: '', mount, installed: [] })
    this.shell = this.site.newShell('bot')
    this.installer = new Installer(this.site)
  }

  start(options: StartOptions): Promise<void> {
    const signal = AbortSignal.any([options.signal, this.stopping.signal])
    const started = this.build({ ...options, signal }).catch(async (error: unknown) => {
      signal.throwIfAborted()
      throw (this.progress && (await this.host.whyLost())) ?? error
    })
    this.starting = started.catch(() => {})
    return started
  }

  async execute(command: string, options: ExecuteOptions): Promise<CommandResult> {
    try {
      await this.site.keep()
      const result = await this.shell.execute(command, options)
      // To the shell, a lost connection looks the same as a kill.
      const lost = result.exitCode === KILLED && (await this.host.whyLost())
      if (lost) throw lost
      return result
    } catch (error) {
      options.signal.throwIfAborted()
      throw (await this.host.whyLost()) ?? error
    }
  }

  relocate(text: string): string {
    return this.paths.relocate(text)
  }

  async written(): Promise<number> {
    const { root, mount } = this.site.record
    const folders = [OUTPUTS_FOLDER, '/tmp', '/root', mount?.sandboxPath ?? '/workdir'].map((path) => root + path)
    const total = await this.site.run(`du -skc ${folders.map(quote).join(' ')} 2>/dev/null | tail -n 1`)
    return (parseInt(total) || 0) * 1024 - this.bytesGiven
  }

  peek(): Remains {
    return this.site.remains
  }

  async receive(folder: string, entries: AsyncIterable<Entry>, signal: AbortSignal): Promise<void> {
    await this.plant(folder, entries, signal)
  }

  async halt(): Promise<Remains> {
    this.shell.close()
    const lost = await this.host.whyLost()
    if (lost && !(await this.host.reopen())) {
      throw new BotyardError('work-lost', `What the bot left in its sandbox is lost. ${lost.message}`, lost.hint)
    }
    await this.site.endProcesses()
    return this.site.remains
  }

  abandon(): void {
    void this.installer.release()
    this.host.disconnect()
  }

  stop(): Promise<void> {
    this.stopping.abort(stopped())
    return (this.stopped ??= this.starting.then(() => this.dismantle()))
  }

  private async build(options: StartOptions): Promise<void> {
    const { host, site, spec } = this
    const { variables, copies, stateFolder, progress, signal } = options
    const save = () => hostedRecord.write(stateFolder, site.record)
    save()
    await host.open(spec, options)
    this.progress = progress
    await this.settle(signal)
    save()

    const exported = await this.installer.install(spec.installations, options, save)
    await this.makeFolders(signal)
    const programFolders = await this.sendCopies(copies, signal)
    await host.seal?.(spec, options)
    const folder = await this.bringFolder(options)
    this.bytesGiven = await this.written()

    const findPrograms = programFolders.map((programs) => `export PATH=${quote(programs)}:"$PATH"`)
    const enter = [`cd ${quote(folder)}`, ...exportCommands({ ...exported, ...variables }), ...findPrograms]
    const { root } = site.record
    if (root) enter.push(`export TMPDIR=${root}/tmp`, `: >${keepFile(root)}`)
    await runOwnCommand(this.shell, enter.join(' && '), signal)
    save()
  }

  private async settle(signal: AbortSignal): Promise<void> {
    const { host, site } = this
    const script = `echo $EUID; id -g${host.shared ? ` && { ${survey(site.record.id, host.shared.scratchParent)}; }` : ''}`
    const [uid, gid, root = ''] = (await site.run(script, { signal })).trimEnd().split('\n')
    // It goes into tools' commands as it is.
    if (/[^\p{L}\p{N}_./@+-]/u.test(root)) {
      const message = `The scratch folder cannot be in ${posix.dirname(root)}, whose name a shell would take apart.`
      throw new InputError('bad-scratch', message, 'Choose one without spaces or signs, by scratch_dir or TMPDIR.')
    }
    this.user = { uid: Number(uid), gid: Number(gid) }
    this.paths = new Paths((site.record.root = root))
    await site.keep()
    if (root) await site.run(`mkdir -m 700 ${root}`, { signal })
  }

  private async makeFolders(signal: AbortSignal): Promise<void> {
    const { root, mount } = this.site.record
    const { uid, gid } = this.user
    const wanted = ['/workdir', OUTPUTS_FOLDER, ...(mount ? [mount.sandboxPath] : []), root ? '/tmp' : '/root']
    const folders = wanted.map((path) => quote(root + path)).join(' ')
    const script = `mkdir -p ${folders} && { ((EUID == ${uid})) || chown -hR ${uid}:${gid} ${folders}; }`
    await this.site.run(script, { role: 'installer', signal })
  }

  /** Resolves to the folders of programs that are not where the shell looks. */
  private async sendCopies(copies: FileCopy[], signal: AbortSignal): Promise<string[]> {
    const { site } = this
    const { root } = site.record
    const succeeds = async (test: string) => (await site.run(`${test} && echo yes; :`, { signal })) !== ''
    const programFolders = new Set<string>()
    for (const copy of copies) {
      const placed = await placeCopy(copy, succeeds, root)
      await site.upload(placed, this.user, 'installer', signal)
      this.paths.add(copy.sandboxPath)
      const programs = /^.*\/s?bin(?=(\/[^/]+)?$)/.exec(placed.sandboxPath)?.[0]
      if (root && programs) programFolders.add(root + programs)
    }
    return [...programFolders]
  }

  /** Resolves to where the shell starts. */
  private async bringFolder({ seed, signal }: StartOptions): Promise<string> {
    const { site, paths } = this
    const { record } = site
    const { mount, root } = record
    if (!mount) return paths.add('/workdir')
    if (mount.access === 'read-write' && !this.appliesLater) {
      const link = quote(root + mount.sandboxPath)
      await site.run(`rmdir ${link} && ln -s ${quote(mount.hostPath)} ${link}`, { signal })
      return paths.add(mount.sandboxPath, mount.hostPath)
    }
    const fingerprints = await site.upload(mount, this.user, 'bot', signal)
    if (mount.access !== 'read-only') record.fingerprints = fingerprints
    if (seed) record.fingerprints = withSeeded(record.fingerprints, await this.plant(mount.sandboxPath, seed, signal))
    return paths.add(mount.sandboxPath)
  }

  private plant(folder: string, entries: AsyncIterable<Entry>, signal: AbortSignal): Promise<Set<string>> {
    const { shell, site, user } = this
    const upload = (copy: FileCopy) => site.upload(copy, user, 'bot', signal)
    const target = { shell, staged: '/tmp/.botyard-seed', root: site.record.root, upload, signal }
    return plant(this.paths.add(folder), entries, target)
  }

  private async dismantle(): Promise<void> {
    const { host, site, progress } = this
    const { root } = site.record
    this.shell.close()
    try {
      if (!progress || !root) return
      if (await host.whyLost()) await host.reopen()
      await site.endProcesses()
      await this.installer.release({ progress, signal: new AbortController().signal })
      await site.run(removeScratch(root))
    } finally {
      await this.installer.release()
      await host.close()
    }
  }
}
