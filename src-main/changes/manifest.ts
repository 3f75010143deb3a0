import { readFile } from 'node:fs/promises'
import { join } from 'node:path'
import { z } from 'zod'
import { skippedSchema } from '../contract/changes.ts'
import { BotyardError } from '../contract/errors.ts'
import { writeFileAtomic } from '../platform/atomic-write.ts'
import { ifExists } from '../platform/files.ts'
import { parseStored, storedJson } from '../platform/stored-format.ts'
import { pathProblem } from './paths.ts'

export const PERMISSION_BITS = 0o777
export const OWNER_BITS = 0o700
export const SPECIAL_BITS = 0o7000

/** Only what was read from the host has an owner. */
const owner = z.object({ uid: z.number(), gid: z.number() }).optional()

const versionSchema = z.discriminatedUnion('kind', [
  z.object({
    kind: z.literal('file'),
    mode: z.number(),
    size: z.number(),
    sha256: z.string().regex(/^[\da-f]{64}$/),
    owner,
  }),
  z.object({ kind: z.literal('symlink'), target: z.string(), owner }),
  z.object({ kind: z.literal('directory'), mode: z.number(), owner }),
])
/** What a path holds. `null` stands for nothing. */
export type Version = z.infer<typeof versionSchema>

const storedChangeSchema = z.object({
  path: z.string().refine((path) => !pathProblem(path)),
  before: versionSchema.nullable(),
  after: versionSchema.nullable(),
  /** `before` is the user's newer version, not the one that the bot saw. */
  conflict: z.boolean().optional(),
  /** The conflict is with a file that the bot was never shown. */
  unseen: z.boolean().optional(),
  /** A folder that comes or goes with the changes below it. It is not listed. */
  implied: z.boolean().optional(),
})
export type StoredChange = z.infer<typeof storedChangeSchema>

const manifestSchema = z.object({
  id: z.uuid(),
  folder: z.string(),
  /** Sorted by path. */
  changes: z.array(storedChangeSchema),
  skipped: z.array(skippedSchema),
})
export type Manifest = z.infer<typeof manifestSchema>

export function sameVersion(left: Version | null, right: Version | null): boolean {
  if (!left || !right) return left === right
  if (left.kind === 'symlink' || right.kind === 'symlink') {
    return left.kind === 'symlink' && right.kind === 'symlink' && left.target === right.target
  }
  // Windows has no modes, so those that a sandbox reports there are made up.
  if (process.platform !== 'win32' && (left.mode ^ right.mode) & PERMISSION_BITS) return false
  return left.kind === 'file' && right.kind === 'file' ? left.sha256 === right.sha256 : left.kind === right.kind
}

export const isDirectory = (version: Version | null | undefined) => version?.kind === 'directory'

const manifestFile = (store: string) => join(store, 'changes.json')

export async function readManifest(store: string): Promise<Manifest | undefined> {
  const file = manifestFile(store)
  const text = await ifExists(readFile(file, 'utf8'))
  if (text === undefined) return undefined
  const manifest = manifestSchema.safeParse(parseStored('changes', text, file)).data
  if (manifest) return manifest
  throw new BotyardError('damaged-changes', `${file} is damaged.`, 'Restore it from a backup, or run the task again.')
}

export async function writeManifest(store: string, manifest: Manifest): Promise<void> {
  await writeFileAtomic(manifestFile(store), storedJson('changes', manifest), { mode: 0o600 })
}
