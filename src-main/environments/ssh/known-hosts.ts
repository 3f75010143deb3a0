import { createHmac, hash } from 'node:crypto'
import { readFile } from 'node:fs/promises'
import { matchesAny } from '../../common/names.ts'
import { ifExists } from '../../platform/files.ts'

export interface KnownKey {
  type: string
  key: Buffer
  isRevoked: boolean
}

/** The keys that OpenSSH's `known_hosts` files give for a host. Certificate authorities are not followed. */
export async function knownKeys(files: string[], host: string, port: number): Promise<KnownKey[]> {
  const name = (port === 22 ? host : `[${host}]:${port}`).toLowerCase()
  const texts = await Promise.all(files.map((file) => ifExists(readFile(file, 'utf8'))))
  return texts
    .join('\n')
    .split('\n')
    .flatMap((line) => {
      const fields = line.trim().split(/\s+/)
      const marker = fields[0]?.startsWith('@') ? fields.shift() : undefined
      const [hosts = '', type = '', key] = fields
      if (!key || hosts.startsWith('#') || (marker && marker !== '@revoked') || !covers(hosts, name)) return []
      return [{ type, key: Buffer.from(key, 'base64'), isRevoked: marker === '@revoked' }]
    })
}

function covers(hosts: string, name: string): boolean {
  if (hosts.startsWith('|1|')) {
    const [salt = '', hashed] = hosts.slice(3).split('|')
    return createHmac('sha1', Buffer.from(salt, 'base64')).update(name).digest('base64') === hashed
  }
  const patterns = hosts.toLowerCase().split(',')
  const excluded = patterns.filter((pattern) => pattern.startsWith('!')).map((pattern) => pattern.slice(1))
  return matchesAny(patterns, name) && !matchesAny(excluded, name)
}

export function verdictOn(key: Buffer, known: KnownKey[]): 'known' | 'unknown' | 'changed' | 'revoked' {
  const same = known.filter((other) => other.key.equals(key))
  if (same.length > 0) return same.some(({ isRevoked }) => isRevoked) ? 'revoked' : 'known'
  return known.some(({ isRevoked }) => !isRevoked) ? 'changed' : 'unknown'
}

/** As `ssh` shows it. */
export function fingerprintOf(key: Buffer): string {
  return `SHA256:${hash('sha256', key, 'base64').replace(/=+$/, '')}`
}
