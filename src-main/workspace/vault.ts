import { existsSync } from 'node:fs'
import { dirname, join } from 'node:path'
import { BotyardError, InputError, toProblem, type Problem } from '../contract/errors.ts'
import type { VaultState } from '../contract/ipc/settings.ts'
import { writeFileAtomic } from '../platform/atomic-write.ts'
import { withLock } from '../platform/lock.ts'
import { rethrowNewer } from '../platform/stored-format.ts'
import type { UserFiles } from './user-files.ts'
import { fits, readSealed, seal, unseal, type Entry, type Label, type Lock, type Sealed } from './vault-file.ts'
import { findKey, newLock, probeForNewLock } from './vault-key.ts'

export type { Label }
type Slot = Pick<Label, 'kind' | 'name'>

const LONGEST_VALUE = 64 * 1024
const PATIENCE_MS = 20_000

const inSlot = (label: Label, slot: Slot) => label.kind === slot.kind && label.name === slot.name
const without = (entries: Entry[], slot: Slot) => entries.filter(({ label }) => !inSlot(label, slot))

/** Providers' keys and named secrets, in one encrypted file. It is read anew each time, as others write it too. */
export class Vault {
  /** Set once the user has chosen to keep secrets only until the process ends. */
  #inMemory?: Entry[]
  /** A failure is kept too, so that a locked keyring asks the user once and not at every look. */
  #opening?: { keyCheck: string; key: Promise<Buffer> }
  #probing?: Promise<Problem | undefined>

  constructor(
    private readonly file: string,
    private readonly files: UserFiles,
  ) {}

  async state(): Promise<VaultState> {
    let sealed: Sealed | undefined
    try {
      sealed = await readSealed(this.file)
      if (sealed) {
        await this.#open(sealed)
        return { kind: 'open', lock: sealed.lock.kind }
      }
    } catch (error) {
      const problem = toProblem(error)
      const isLocked = problem.code !== 'vault-damaged'
      return sealed && isLocked ? { kind: 'locked', lock: sealed.lock.kind, problem } : { kind: 'unusable', problem }
    }
    if (this.#inMemory) return { kind: 'memory' }
    const problem = await (this.#probing ??= probeForNewLock().then(() => undefined, toProblem))
    return problem ? { kind: 'no-keyring', problem } : { kind: 'empty' }
  }

  /** What is saved. This needs no key. */
  async labels(): Promise<Label[]> {
    const onDisk = (await readSealed(this.file))?.labels ?? []
    const inMemory = this.#inMemory?.map(({ label }) => label) ?? []
    return [...inMemory, ...onDisk.filter((label) => !inMemory.some((other) => inSlot(label, other)))]
  }

  /** A provider's key is given only for the endpoint that it was saved for. */
  async get(wanted: Label): Promise<string | undefined> {
    const matches = (label: Label) => inSlot(label, wanted) && endpointOf(label) === endpointOf(wanted)
    const inMemory = this.#inMemory?.find(({ label }) => matches(label))
    if (inMemory) return inMemory.value
    const sealed = await readSealed(this.file)
    if (!sealed?.labels.some(matches)) return undefined
    return (await this.#open(sealed)).find(({ label }) => matches(label))?.value
  }

  /** Makes the vault when there is none. */
  async set(label: Label, value: string): Promise<void> {
    checkEntry(label, value)
    const put = (entries: Entry[]) => [...without(entries, label), { label, value }]
    if (!existsSync(this.file)) {
      if (this.#inMemory) return void (this.#inMemory = put(this.#inMemory))
      await this.#create()
    }
    await this.#change(put)
    this.#inMemory &&= without(this.#inMemory, label)
  }

  /** False when there was nothing to clear. */
  async clear(slot: Slot): Promise<boolean> {
    const found = (await this.labels()).some((label) => inSlot(label, slot))
    if ((await readSealed(this.file))?.labels.some((label) => inSlot(label, slot))) {
      await this.#change((entries) => without(entries, slot))
    }
    this.#inMemory &&= without(this.#inMemory, slot)
    return found
  }

  /** Makes a vault with this passphrase, and moves into it what was kept in memory. */
  async protect(passphrase: string): Promise<void> {
    if (!(await this.#create(passphrase))) {
      throw new InputError('vault-exists', 'There is a vault already.', 'Unlock it, or start afresh.')
    }
  }

  keepInMemory(): void {
    this.#inMemory ??= []
  }

  /** Without a passphrase, asks the keyring again. */
  async unlock(passphrase?: string): Promise<void> {
    this.#probing = undefined
    const sealed = await readSealed(this.file)
    if (sealed) this.#remember(sealed, await findKey(sealed, passphrase))
  }

  /** Resolves to the old file's place in the trash. Its key stays in the keyring, so it can be put back. */
  async reset(): Promise<string | undefined> {
    await readSealed(this.file).catch(rethrowNewer)
    this.#inMemory = this.#opening = this.#probing = undefined
    return existsSync(this.file) ? this.#locked(() => this.files.discard(this.file)) : undefined
  }

  #keyFor(sealed: Sealed): Promise<Buffer> {
    if (this.#opening?.keyCheck !== sealed.keyCheck) this.#opening = { keyCheck: sealed.keyCheck, key: findKey(sealed) }
    return this.#opening.key
  }

  #remember({ keyCheck }: Sealed, key: Buffer): void {
    this.#opening = { keyCheck, key: Promise.resolve(key) }
  }

  async #open(sealed: Sealed): Promise<Entry[]> {
    return unseal(sealed, await this.#keyFor(sealed), this.file)
  }

  /** False when another process was first. */
  async #create(passphrase?: string): Promise<boolean> {
    const { lock, key } = await newLock(passphrase).catch((error: unknown) => {
      // Some keyrings answer a question and still cannot store.
      if (toProblem(error).code === 'no-keyring') this.#probing = Promise.resolve(toProblem(error))
      throw error
    })
    return this.#locked(async () => {
      if (existsSync(this.file)) return false
      await this.#write(lock, this.#inMemory ?? [], key)
      this.#inMemory = undefined
      return true
    })
  }

  async #change(change: (entries: Entry[]) => Entry[]): Promise<void> {
    // Finding the key may wait for the user, so it is done before others are locked out.
    const before = await readSealed(this.file)
    const key = before && (await this.#keyFor(before))
    await this.#locked(async () => {
      const sealed = await readSealed(this.file)
      if (!sealed || !key || !fits(key, sealed)) {
        throw new BotyardError('vault-replaced', 'Another program has just replaced the vault.', 'Try again.')
      }
      await this.#write(sealed.lock, change(unseal(sealed, key, this.file)), key)
    })
  }

  async #write(lock: Lock, entries: Entry[], key: Buffer): Promise<void> {
    const sealed = seal(lock, entries, key)
    this.#remember(sealed, key)
    await writeFileAtomic(this.file, `${JSON.stringify(sealed, null, 2)}\n`, { mode: 0o600 })
  }

  #locked<Value>(work: () => Promise<Value>): Promise<Value> {
    const busy = new BotyardError('vault-busy', 'Another Botyard is saving to the vault.', 'Try again in a moment.')
    return withLock(join(dirname(this.file), '.vault-locks'), PATIENCE_MS, busy, work)
  }
}

function endpointOf(label: Label): string | undefined {
  return label.kind === 'provider' ? label.endpoint : undefined
}

function checkEntry({ kind, name }: Label, value: string): void {
  if (kind === 'secret' && !/^[A-Za-z_]\w*$/.test(name)) {
    const hint = 'Use letters, digits and underscores, as in SEARCH_API_KEY.'
    throw new InputError('bad-secret-name', `"${name}" cannot be the name of a secret.`, hint)
  }
  if (value.trim() === '') throw new InputError('empty-secret', `No value was given for ${name}.`, 'Nothing was saved.')
  if (value.length > LONGEST_VALUE || value.includes('\0')) {
    const hint = 'A secret is text of at most 64 KB. Check that you copied the right thing.'
    throw new InputError('bad-secret', `That value cannot be saved for ${name}.`, hint)
  }
}
