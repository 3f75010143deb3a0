import { execFileSync } from 'node:child_process'
import { rmSync, statfsSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'

/** Puts `folder`, with what it holds, on a disk of its own. */
export function smallDiskAt(folder: string) {
  const content = execFileSync('tar', ['-cC', folder, '.'], { maxBuffer: 2 ** 26 })
  execFileSync('mount', ['-t', 'tmpfs', '-o', 'size=32m', 'botyard-test', folder])
  execFileSync('tar', ['-xC', folder], { input: content })
  const ballast = join(folder, '.ballast')
  return {
    /** A little room is worse than none: a write then begins well. It comes in blocks of 4 KB. */
    fill(blocksLeft = 0) {
      const { bavail, bsize } = statfsSync(folder)
      writeFileSync(ballast, Buffer.alloc((bavail - blocksLeft) * bsize), { flag: 'a' })
    },
    free: () => rmSync(ballast),
    unmount: () => void execFileSync('umount', ['--lazy', folder]),
  }
}
