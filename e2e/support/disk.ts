import { existsSync, lstatSync, mkdtempSync, rmSync, symlinkSync, writeFileSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { join } from 'node:path'

/** What a disk can do, so that a test which needs more is skipped there, and one that differs knows what to expect. */
export function traitsOf(disk: string) {
  const folder = mkdtempSync(join(disk, 'botyard-test-'))
  try {
    writeFileSync(join(folder, 'a'), '', { mode: 0o600 })
    const traits = {
      ignoresCase: existsSync(join(folder, 'A')),
      hasModes: (lstatSync(join(folder, 'a')).mode & 0o777) === 0o600,
    }
    try {
      symlinkSync('a', join(folder, 'link'))
      return { ...traits, hasLinks: lstatSync(join(folder, 'link')).isSymbolicLink() }
    } catch {
      return { ...traits, hasLinks: false }
    }
  } finally {
    rmSync(folder, { recursive: true })
  }
}

/** Of the disk that scratch folders are on. */
export const disk = traitsOf(tmpdir())
/** For a test of links, modes, owners or pipes. */
export const lacksUnixFiles = !disk.hasLinks || !disk.hasModes
/** For a test that takes what a POSIX shell does as the truth. */
export const lacksShell = process.platform === 'win32'
