import { renameSync, writeFileSync } from 'node:fs'
import { readFile } from 'node:fs/promises'
import { join } from 'node:path'
import { BotyardError } from '../contract/errors.ts'
import { ifExists } from '../platform/files.ts'

/** A file in a run's state folder, from which another process can find its sandbox. */
export function recordFile<Stored extends { version: 1 }>(name: string) {
  return {
    /** Atomic against a crash of this process, without the wait for the disk: it is on the path to the first command. */
    write(stateFolder: string, record: Stored): void {
      const file = join(stateFolder, name)
      writeFileSync(`${file}.new`, JSON.stringify(record))
      renameSync(`${file}.new`, file)
    },
    async read(stateFolder: string): Promise<Stored | undefined> {
      const file = join(stateFolder, name)
      const text = await ifExists(readFile(file, 'utf8'))
      const record = text ? (JSON.parse(text) as Stored) : undefined
      if (!record || record.version === 1) return record
      throw new BotyardError('newer-format', `${file} is from a newer Botyard.`, 'Update Botyard.')
    },
  }
}
