import { escapeRegExp } from '../platform/escape-regexp.ts'

const MASK = '[secret]'

/** Masking a value such as `1` or `true` would garble everything, and hide nothing worth hiding. */
const MIN_SECRET_LENGTH = 6

export interface RedactingStream {
  /** Returns what is safe to show so far. An ending that may be the start of a secret waits for the next piece. */
  push(text: string): string
  end(): string
}

export class Redactor {
  private secrets: string[] = []
  private pattern?: RegExp

  constructor(values: readonly string[]) {
    this.add(values)
  }

  add(values: readonly string[]): void {
    const secrets = values.map((value) => value.trim()).filter((value) => value.length >= MIN_SECRET_LENGTH)
    // Tool calls carry their arguments as JSON, where a secret appears escaped.
    const spellings = secrets.flatMap((secret) => [secret, JSON.stringify(secret).slice(1, -1)])
    this.secrets = [...new Set([...this.secrets, ...spellings])].sort((a, b) => b.length - a.length)
    const escaped = this.secrets.map(escapeRegExp)
    this.pattern = escaped.length > 0 ? new RegExp(escaped.join('|'), 'g') : undefined
  }

  readonly text = (text: string): string => (this.pattern ? text.replace(this.pattern, MASK) : text)

  stream(): RedactingStream {
    let held = ''
    return {
      push: (piece) => {
        const text = held + piece
        const safe = this.safeLength(text)
        held = text.slice(safe)
        return this.text(text.slice(0, safe))
      },
      end: () => {
        const rest = this.text(held)
        held = ''
        return rest
      },
    }
  }

  private safeLength(text: string): number {
    if (!this.pattern) return text.length
    const matches = [...text.matchAll(this.pattern)]
    const longest = this.secrets[0]?.length ?? 0
    for (let start = Math.max(0, text.length - longest + 1); start < text.length; start++) {
      const ending = text.slice(start)
      if (!this.secrets.some((secret) => secret.length > ending.length && secret.startsWith(ending))) continue
      if (!matches.some((match) => match.index < start && start < match.index + match[0].length)) return start
    }
    return text.length
  }
}
