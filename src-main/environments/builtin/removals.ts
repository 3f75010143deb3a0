import { appendFileSync, existsSync, readFileSync } from 'node:fs'

/** The paths at which an overlay no longer shows the user's folder. Each is on disk before it takes effect. */
export class Removals {
  readonly paths = new Set<string>()

  constructor(private readonly file: string) {
    const lines = existsSync(file) ? readFileSync(file, 'utf8').split('\n') : []
    for (const line of lines) {
      try {
        this.paths.add(JSON.parse(line) as string)
      } catch {
        // Blank, or cut short by a crash before its removal began.
      }
    }
  }

  add(path: string): void {
    appendFileSync(this.file, `\n${JSON.stringify(path)}`)
    this.paths.add(path)
  }
}
