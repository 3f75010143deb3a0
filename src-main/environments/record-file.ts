import { renameSync, writeFileSync } from 'node:fs'
import { readFile } from 'node:fs/promises'
import { join } from 'node:path'
import type { Format } from '../contract/format-versions.ts'
import { ifExists } from '../platform/files.ts'
import { refuseNewer, storedJson } from '../platform/stored-format.ts'

/** A file in a run's state folder, from which another process can find its sandbox. */
export function recordFile<Stored extends object>(format: Format, name: string) {
  return {
    /** Atomic against a crash of this process, without the wait for the disk: it is on the path to the first command. */
    write(stateFolder: string, record: Stored): void {
      const file = join(stateFolder, name)
      writeFileSync(`${file}.new`, storedJson(format, record))
      renameSync(`${file}.new`, file)
    },
    async read(stateFolder: string): Promise<Stored | undefined> {
      const file = join(stateFolder, name)
      const text = await ifExists(readFile(file, 'utf8'))
      return text ? refuseNewer(format, JSON.parse(text) as Stored, file) : undefined
    },
  }
}
