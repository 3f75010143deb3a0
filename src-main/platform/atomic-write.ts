import { chmod, stat, writeFile } from 'node:fs/promises'
import replace from 'write-file-atomic'
import { isDiskFull } from '../contract/errors.ts'
import { whenFree } from './rename.ts'

const OWNER_WRITES = 0o200

/** Afterwards the file is whole, old or new, whatever happens to the process or the disk. */
export async function writeFileAtomic(
  file: string,
  data: string | Uint8Array,
  options: { mode?: number; fsync?: boolean } = {},
): Promise<void> {
  // The library writes once and does not count the bytes, so on a disk that fills up it would keep half a file.
  const fill = async (temporary: string) => {
    const { mode } = await stat(temporary)
    if (!(mode & OWNER_WRITES)) await chmod(temporary, mode | OWNER_WRITES)
    await writeFile(temporary, data)
  }
  // eslint-disable-next-line @typescript-eslint/no-misused-promises -- It is awaited, though its type does not say so.
  await whenFree(() => replace(file, '', { ...options, tmpfileCreated: fill })).catch((error: unknown) => {
    throw isDiskFull(error) ? Object.assign(error, { path: file }) : error
  })
}
