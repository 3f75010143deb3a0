import { createCipheriv, createDecipheriv, createHmac, randomBytes, scrypt } from 'node:crypto'
import { readFile } from 'node:fs/promises'
import { z } from 'zod'
import { BotyardError, messageOf } from '../contract/errors.ts'
import { VERSIONS } from '../contract/format-versions.ts'
import { ifExists } from '../platform/files.ts'
import { parseStored } from '../platform/stored-format.ts'

const CIPHER = 'aes-256-gcm'
const TAG_BYTES = 16
export const KEY_BYTES = 32
/** Part of the format: other costs need another version. */
const SCRYPT_COST = { N: 2 ** 17, r: 8, p: 1, maxmem: 256 * 1024 * 1024 }

export const START_AFRESH = 'start afresh in Settings or with "botyard secrets reset"'

const lockSchema = z.discriminatedUnion('kind', [
  z.object({ kind: z.literal('keyring'), account: z.string() }),
  z.object({ kind: z.literal('passphrase'), salt: z.base64() }),
])
export type Lock = z.infer<typeof lockSchema>

const labelSchema = z.discriminatedUnion('kind', [
  z.object({ kind: z.literal('secret'), name: z.string() }),
  z.object({ kind: z.literal('provider'), name: z.string(), endpoint: z.string() }),
])
export type Label = z.infer<typeof labelSchema>

export interface Entry {
  label: Label
  value: string
}

const sealedSchema = z.object({
  version: z.number(),
  lock: lockSchema,
  /** Readable, so that a run which needs nothing from the vault never opens it. The cipher authenticates them. */
  labels: z.array(labelSchema),
  /** Tells a wrong key from a damaged file. */
  keyCheck: z.base64(),
  nonce: z.base64(),
  values: z.base64(),
})
export type Sealed = z.infer<typeof sealedSchema>

export async function readSealed(file: string): Promise<Sealed | undefined> {
  const text = await ifExists(readFile(file, 'utf8')).catch((error: unknown) => {
    throw new BotyardError('vault-unreadable', `${file} cannot be read: ${messageOf(error)}`, 'Check its permissions.')
  })
  if (text === undefined) return undefined
  const { data } = sealedSchema.safeParse(parseStored('vault', text, file))
  if (!data) throw damaged(file)
  return data
}

export function seal(lock: Lock, entries: Entry[], key: Buffer): Sealed {
  const labels = entries.map(({ label }) => labelSchema.parse(label))
  const header = { version: VERSIONS.vault, lock, labels }
  const nonce = randomBytes(12)
  const cipher = createCipheriv(CIPHER, key, nonce).setAAD(headerOf(header))
  const plain = JSON.stringify(entries.map(({ value }) => value))
  const values = Buffer.concat([cipher.update(plain), cipher.final(), cipher.getAuthTag()]).toString('base64')
  return { ...header, keyCheck: checkOf(key), nonce: nonce.toString('base64'), values }
}

export function unseal(sealed: Sealed, key: Buffer, file: string): Entry[] {
  try {
    const bytes = Buffer.from(sealed.values, 'base64')
    const decipher = createDecipheriv(CIPHER, key, Buffer.from(sealed.nonce, 'base64'), { authTagLength: TAG_BYTES })
    decipher.setAAD(headerOf(sealed)).setAuthTag(bytes.subarray(-TAG_BYTES))
    const plain = Buffer.concat([decipher.update(bytes.subarray(0, -TAG_BYTES)), decipher.final()])
    const values = JSON.parse(plain.toString()) as string[]
    return sealed.labels.map((label, index) => ({ label, value: values[index] ?? '' }))
  } catch {
    throw damaged(file)
  }
}

export function fits(key: Buffer, sealed: Sealed): boolean {
  return checkOf(key) === sealed.keyCheck
}

/** Systems differ in how they encode an accented letter that is typed. */
export function deriveKey(passphrase: string, salt: string): Promise<Buffer> {
  return new Promise((resolve, reject) => {
    scrypt(passphrase.normalize(), Buffer.from(salt, 'base64'), KEY_BYTES, SCRYPT_COST, (error, key) =>
      error ? reject(error) : resolve(key),
    )
  })
}

function headerOf({ version, lock, labels }: Pick<Sealed, 'version' | 'lock' | 'labels'>): Buffer {
  return Buffer.from(JSON.stringify([version, lockSchema.parse(lock), labels]))
}

function checkOf(key: Buffer): string {
  return createHmac('sha256', key).update('botyard vault key').digest('base64')
}

function damaged(file: string): BotyardError {
  const hint = `It has been left as it is. Restore it from a backup, or ${START_AFRESH}.`
  return new BotyardError('vault-damaged', `The vault at ${file} is damaged.`, hint)
}
