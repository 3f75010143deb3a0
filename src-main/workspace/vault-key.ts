import { randomBytes, randomUUID } from 'node:crypto'
import { BotyardError, InputError, messageOf } from '../contract/errors.ts'
import { askHelper } from '../platform/helper-process.ts'
import { packagePath } from '../platform/package-path.ts'
import type { KeyringAnswer, KeyringRequest } from './keyring-helper.ts'
import { deriveKey, fits, KEY_BYTES, START_AFRESH, type Lock, type Sealed } from './vault-file.ts'

/** Long enough to answer the system's own question about unlocking. */
const PATIENCE_MS = 60_000
/** Looking for something that is not there asks the user nothing. */
const PROBE_PATIENCE_MS = 5000

/** The system's store of passwords. Each call rejects with the reason when it cannot be used. */
export const keyring = {
  probe: () => ask({ account: 'probe' }, PROBE_PATIENCE_MS),
  get: (account: string) => ask({ account }, PATIENCE_MS),
  set: (account: string, password: string) => ask({ account, password }, PATIENCE_MS),
}

/** A native call that hangs would block a thread for good, and quitting with it. A process can be ended. */
async function ask(request: KeyringRequest, timeoutMs: number): Promise<string | undefined> {
  const answer = (await askHelper(packagePath('out', 'main', 'keyring-helper.js'), request, timeoutMs)) as KeyringAnswer
  if (answer.failure !== undefined) throw new Error(answer.failure)
  return answer.password
}

const SHORTEST_PASSPHRASE = 8

const passphraseVariable = () => process.env.BOTYARD_VAULT_PASSWORD || undefined

/** Without a passphrase, the key is random and goes into the keyring. */
export async function newLock(passphrase = passphraseVariable()): Promise<{ lock: Lock; key: Buffer }> {
  if (passphrase !== undefined) {
    if (passphrase.length < SHORTEST_PASSPHRASE) {
      const hint = `Use at least ${SHORTEST_PASSPHRASE} characters. A few words make a good one.`
      throw new InputError('passphrase-short', 'The passphrase is too short.', hint)
    }
    const salt = randomBytes(16).toString('base64')
    return { lock: { kind: 'passphrase', salt }, key: await deriveKey(passphrase, salt) }
  }
  const account = `vault-${randomUUID()}`
  const key = randomBytes(KEY_BYTES)
  const kept = await keyring.set(account, key.toString('base64')).catch(noKeyring)
  if (kept !== key.toString('base64')) noKeyring('it did not keep the key')
  return { lock: { kind: 'keyring', account }, key }
}

/** Rejects when a new vault would have nowhere to keep its key. */
export async function probeForNewLock(): Promise<void> {
  if (!passphraseVariable()) await keyring.probe().catch(noKeyring)
}

export async function findKey(sealed: Sealed, passphrase = passphraseVariable()): Promise<Buffer> {
  const { lock } = sealed
  if (lock.kind === 'passphrase') {
    if (passphrase === undefined) {
      const hint = 'Enter its passphrase in Settings, or set BOTYARD_VAULT_PASSWORD.'
      throw new BotyardError('vault-locked', 'The vault that holds your keys is locked.', hint)
    }
    const key = await deriveKey(passphrase, lock.salt)
    if (fits(key, sealed)) return key
    const which = passphrase === passphraseVariable() ? 'The passphrase in BOTYARD_VAULT_PASSWORD' : 'That passphrase'
    const hint = `Nothing was changed. Try again or, if it is lost, ${START_AFRESH}.`
    throw new BotyardError('vault-wrong-passphrase', `${which} does not open the vault.`, hint)
  }

  const kept = await keyring.get(lock.account).catch((error: unknown) => {
    const message = `The vault's key is in this computer's keyring, which is locked or not running (${messageOf(error)}).`
    throw new BotyardError(
      'keyring-locked',
      message,
      'Unlock the keyring. In the window, then choose Try again in Settings.',
    )
  })
  const key = Buffer.from(kept ?? '', 'base64')
  if (fits(key, sealed)) return key
  const hint = `It may have been made on another computer or account. Open it there, or ${START_AFRESH}.`
  throw new BotyardError('vault-key-lost', "This computer's keyring does not hold the vault's key.", hint)
}

function noKeyring(reason: unknown): never {
  const message = 'This computer has no keyring that Botyard can use.'
  const hint = 'Choose a passphrase in Settings, or set BOTYARD_VAULT_PASSWORD. Keys are never saved as plain text.'
  throw new BotyardError('no-keyring', message, hint, { details: messageOf(reason) })
}
