import { OUTPUTS_FOLDER } from '../../agent/environment.ts'
import { escapeRegExp } from '../../platform/escape-regexp.ts'

/** Botyard's own paths, such as `/outputs`, on a host where they lie somewhere else. */
export class Paths {
  private readonly real = new Map<string, string>()

  constructor(private readonly root: string) {
    this.add('/workdir')
    this.add(OUTPUTS_FOLDER)
  }

  /** Returns where it really is. */
  add(path: string, real = this.real.get(path) ?? this.root + path): string {
    this.real.set(path, real)
    return real
  }

  relocate(text: string): string {
    if (!this.root) return text
    const longestFirst = [...this.real.keys()].sort((a, b) => b.length - a.length)
    const known = new RegExp(`(?<![\\w./~})-])(?:${longestFirst.map(escapeRegExp).join('|')})(?![\\w-]|\\.\\w)`, 'g')
    return text.replace(known, (path) => this.real.get(path) ?? path)
  }
}
