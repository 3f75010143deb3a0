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
/** For what is read from a disk that makes its modes up. It is never stored. */
export const ANY_MODE = -1

/** Only what was read from the host has an owner. */
const owner = z.object({ uid: z.number(), gid: z.number() }).optional()
/** Missing where the bot wrote it during the run: it then gets the date on which it is applied. */
const mtimeMs = z.number().optional()
/** Archives and some disks keep dates no more exactly. */
const DATE_SLACK_MS = 2000

const versionSchema = z.discriminatedUnion('kind', [
  z.object({
    kind: z.literal('file'),
    mode: z.number(),
    size: z.number(),
    sha256: z.string().regex(/^[\da-f]{64}$/),
    owner,
    mtimeMs,
  }),
  z.object({ kind: z.literal('symlink'), target: z.string(), owner, mtimeMs }),
  z.object({ kind: z.literal('directory'), mode: z.number(), owner, mtimeMs }),
])
/** What a path holds. `null` stands for nothing. */
export type Version = z.infer<typeof versionSchema>

const pathSchema = z.string().refine((path) => !pathProblem(path))

const storedChangeSchema = z.object({
  path: pathSchema,
  before: versionSchema.nullable(),
  after: versionSchema.nullable(),
  /** `before` is the user's newer version, not the one that the bot saw. */
  conflict: z.boolean().optional(),
  /** The conflict is with a file that the bot was never shown. */
  unseen: z.boolean().optional(),
  /** The conflict is with a file whose name was free when the run began. */
  cameLate: z.boolean().optional(),
  /** A folder that comes or goes with the changes below it. It is not listed. */
  implied: z.boolean().optional(),
  /** The change whose `before` became this one's `after`. */
  movedFrom: pathSchema.optional(),
  /** By the folder's `.gitignore`. */
  ignored: z.boolean().optional(),
})
export type StoredChange = z.infer<typeof storedChangeSchema>

const manifestSchema = z.object({
  id: z.uuid(),
  folder: z.string(),
  /** Sorted by path. */
  changes: z.array(storedChangeSchema),
  skipped: z.array(skippedSchema),
  /** Of the user's folders in which something changes, for undoing. */
  folderDates: z.array(z.tuple([z.literal('.').or(pathSchema), z.number()])).optional(),
})
export type Manifest = z.infer<typeof manifestSchema>

export type Maybe = Version | null | undefined

/** Dates do not count. */
export function sameVersion(left: Maybe, right: Maybe): boolean {
  if (!left || !right) return !left && !right
  if (left.kind === 'symlink' || right.kind === 'symlink') {
    return left.kind === 'symlink' && right.kind === 'symlink' && left.target === right.target
  }
  // Windows has no modes, so those that a sandbox reports there are made up.
  const hasModes = process.platform !== 'win32' && left.mode !== ANY_MODE && right.mode !== ANY_MODE
  if (hasModes && (left.mode ^ right.mode) & PERMISSION_BITS) return false
  return left.kind === 'file' && right.kind === 'file' ? left.sha256 === right.sha256 : left.kind === right.kind
}

export const isDirectory = (version: Maybe) => version?.kind === 'directory'

/** A date that is not known is no difference. */
export function sameDate(left: Maybe, right: Maybe): boolean {
  return !(Math.abs((left?.mtimeMs ?? NaN) - (right?.mtimeMs ?? NaN)) >= DATE_SLACK_MS)
}

/** The same for two files or links that hold the same. */
export function contentOf(version: Maybe): string | undefined {
  return version?.kind === 'file' ? version.sha256 : version?.kind === 'symlink' ? `link ${version.target}` : undefined
}

/** A move in which nothing else changes. */
export function isRename({ before }: StoredChange, { after }: StoredChange): boolean {
  return sameVersion(before, after) && sameDate(before, after)
}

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
