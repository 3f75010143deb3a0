import { capture, OUTPUTS_FOLDER, type Entry } from '../agent/environment.ts'
import { digest } from '../changes/content-store.ts'
import { holdsChanges } from '../contract/settings.ts'
import { quote } from '../platform/escape.ts'
import type { Workplace } from './workplace.ts'

const TIMEOUT_SECONDS = 600

/** The changes under review of a run whose main bot writes directly. Only children make any. */
export interface HeldChanges {
  entries(): Promise<AsyncIterable<Entry> | undefined>
  /** Takes the place of what was held, which the child began with. */
  replace(entries: AsyncIterable<Entry>, since: number): Promise<number>
}

/** Carries files between a parent and a child that has a sandbox of its own. */
export class HandOver {
  private readonly since = Date.now()
  private readonly seeded: string[] = []

  constructor(
    private readonly parent: Workplace,
    private readonly child: Workplace,
    private readonly held: HeldChanges,
    /** Keeps paths out of what is applied when the run ends. */
    private readonly holdBack: (paths: string[]) => void,
  ) {}

  /** What the child needs to see the folder as its parent does. */
  async *seed(): AsyncGenerator<Entry> {
    // Whatever is planted in a direct mount reaches the user's files.
    if (this.child.writesDirectly) return
    if (this.parent.writesDirectly && this.child.sandbox.environment.appliesLater) return
    const entries = this.parent.writesDirectly
      ? await this.held.entries()
      : this.parent.sandbox.environment.peek?.().folder()
    for await (const entry of entries ?? []) {
      if (entry.kind !== 'absent') this.seeded.push(entry.path)
      yield entry
    }
  }

  /** The child adds to its parent's files there, as it would in a shared sandbox. */
  async lendOutputs(signal: AbortSignal): Promise<void> {
    const outputs = this.parent.sandbox.environment.peek?.().outputs()
    if (outputs) await this.child.sandbox.environment.receive(OUTPUTS_FOLDER, withoutLinks(outputs), signal)
  }

  /** Ends the child's sandbox, and resolves to what its parent should know. A stop does not cut this short. */
  async bringBack(): Promise<string | undefined> {
    const signal = AbortSignal.timeout(TIMEOUT_SECONDS * 1000)
    const [from, to] = [this.child.sandbox.environment, this.parent.sandbox.environment]
    const { mount } = this.child.plan
    const keepsChanges = mount && (holdsChanges(mount.access) || from.appliesLater)
    const isHeld = mount?.access === 'review' && this.parent.writesDirectly
    const removed = keepsChanges && !isHeld ? await this.removedSeeds(signal) : []
    const remains = await this.child.halt()
    if (!remains) return undefined

    let heldCount = 0
    let heldBack: string[] = []
    try {
      if (mount?.access === 'review' && !isHeld && this.parent.plan.settings.access !== 'review') {
        heldBack = await differences(to.peek?.().folder() ?? [], chain(removed, remains.folder()))
        if (heldBack.length > 0) this.holdBack(heldBack)
      }
      if (isHeld) heldCount = await this.held.replace(remains.folder(), this.since)
      else if (keepsChanges) await to.receive(mount.sandboxPath, chain(removed, remains.folder()), signal)
    } finally {
      await to.receive(OUTPUTS_FOLDER, withoutLinks(remains.outputs()), signal)
    }
    if (heldCount > 0) return 'Its changes wait for the user to review them, so they are not in your folder.'
    if (heldBack.length > 0) return 'You see its changes, but they reach the user only after their review.'
    return mount?.access === 'read-only'
      ? `It could not change the folder, only leave files in ${OUTPUTS_FOLDER}.`
      : undefined
  }

  /** A file that the parent added and the child removed leaves no trace among the child's changes. */
  private async removedSeeds(signal: AbortSignal): Promise<Entry[]> {
    if (this.seeded.length === 0) return []
    const tests = this.seeded.map((path, index) => {
      const file = quote(`${this.child.startFolder}/${path}`)
      return `[[ -e ${file} || -L ${file} ]] || echo gone:${index}`
    })
    const { output } = await capture(this.child.sandbox.environment, tests.join('\n'), signal, TIMEOUT_SECONDS)
    const gone = new Set(output.match(/^gone:\d+$/gm))
    return this.seeded.filter((_, index) => gone.has(`gone:${index}`)).map((path) => ({ path, kind: 'absent' }))
  }
}

/** The paths of the entries in `after` that are not so in `before`. A folder's ends in a slash. */
async function differences(before: AsyncIterable<Entry> | Entry[], after: AsyncIterable<Entry>): Promise<string[]> {
  const printOf = async (entry: Entry) => {
    const content = entry.kind === 'file' ? (await digest(entry.content)).sha256 : 'target' in entry && entry.target
    return JSON.stringify([entry.path, entry.kind, 'mode' in entry && entry.mode & 0o777, content])
  }
  const known = new Set<string>()
  for await (const entry of before) known.add(await printOf(entry))
  const paths: string[] = []
  for await (const entry of after) {
    if (!known.has(await printOf(entry))) paths.push(entry.kind === 'directory' ? `${entry.path}/` : entry.path)
  }
  return paths
}

async function* chain(first: Entry[], rest: AsyncIterable<Entry>): AsyncGenerator<Entry> {
  yield* first
  yield* rest
}

/** In the parent's sandbox, a link would lead to more than the child could reach. */
async function* withoutLinks(entries: AsyncIterable<Entry>): AsyncGenerator<Entry> {
  for await (const entry of entries) if (entry.kind !== 'symlink') yield entry
}
