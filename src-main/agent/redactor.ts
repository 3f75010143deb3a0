import { escapeRegExp } from '../platform/escape.ts'
import { HeadAndTail } from './head-and-tail.ts'
import { KEY_END, KEY_START, LONGEST_KEY, MASK, type Finding } from './token-rules.ts'

/** Masking a value such as `1` or `true` would garble everything, and hide nothing worth hiding. */
const MIN_SECRET_LENGTH = 6
/** How much of what came before a piece is needed to recognise a secret in it. */
const CONTEXT_LENGTH = 200
const LONGEST_TOKEN = 4000

export interface RedactingStream {
  /** Returns what is safe to show so far. An ending that may be the start of a secret waits for the next piece. */
  push(text: string): string
  end(): string
}

/** Masks the secrets that it is told, and those that `find` recognises. */
export class Redactor {
  /** What has been masked so far, in words for the user. */
  readonly withheld = new Set<string>()
  hasMasked = false
  private secrets: string[] = []
  private readonly sources = new Map<string, string | undefined>()
  private pattern?: RegExp

  constructor(
    values: readonly string[],
    private readonly find?: (text: string) => Finding[],
  ) {
    this.add(values)
  }

  add(values: readonly string[], source?: string): void {
    const secrets = values.map((value) => value.trim()).filter((value) => value.length >= MIN_SECRET_LENGTH)
    // Tool calls carry their arguments as JSON, where a secret appears escaped.
    for (const spelling of secrets.flatMap((secret) => [secret, JSON.stringify(secret).slice(1, -1)])) {
      if (!this.sources.has(spelling)) this.sources.set(spelling, source)
    }
    this.secrets = [...this.sources.keys()].sort((a, b) => b.length - a.length)
    const escaped = this.secrets.map(escapeRegExp)
    this.pattern = escaped.length > 0 ? new RegExp(escaped.join('|'), 'g') : undefined
  }

  readonly text = (text: string): string => this.maskFound(this.maskKnown(text))

  /** Only for the secrets that it was told. */
  stream(): RedactingStream {
    return holding(
      (text) => this.safeLength(text),
      (text) => this.maskKnown(text),
    )
  }

  /**
   * Keeps the start and the end of a long text, masked. Masking comes before cutting, since half of a secret could no
   * longer be recognised. `find` is slow, so it is spared the middle.
   */
  ends(headLimit: number, tailLimit: number): RedactingStream {
    const known = this.stream()
    const ends = new HeadAndTail(headLimit, tailLimit, { margin: LONGEST_KEY, mend: (text) => this.maskFound(text) })
    let context = ''
    let searched = 0
    // It goes on a little past the head, so that the tail holds the words that lead up to a secret.
    const isInMiddle = () => searched >= headLimit + CONTEXT_LENGTH
    const found = holding(this.find ? settledLength : ({ length }) => length, (text) => {
      if (isInMiddle()) return text
      const masked = this.maskFound(text, context)
      context = (context + text).slice(-CONTEXT_LENGTH)
      searched += masked.length
      return masked
    })
    const take = (text: string) => ends.push(isInMiddle() ? found.end() + text : found.push(text))
    return {
      push: (piece) => take(known.push(piece)),
      end: () => take(known.end()) + ends.push(found.end()) + ends.end(),
    }
  }

  private maskKnown(text: string): string {
    return this.pattern ? text.replace(this.pattern, (secret) => this.mask(this.sources.get(secret))) : text
  }

  private maskFound(text: string, context = ''): string {
    const findings = (text && this.find?.(context + text)) || []
    let [masked, at] = ['', 0]
    for (const { start, end, source } of findings.sort((a, b) => a.start - b.start)) {
      const [from, to] = [start - context.length, end - context.length]
      if (to <= at || text.slice(from, to) === MASK) continue
      masked += from < at ? '' : text.slice(at, from) + this.mask(source)
      at = to
    }
    return masked + text.slice(at)
  }

  private mask(source?: string): string {
    this.hasMasked = true
    if (source) this.withheld.add(source)
    return MASK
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

function holding(safeLength: (text: string) => number, mask: (text: string) => string): RedactingStream {
  let held = ''
  const release = (length: number) => {
    const safe = held.slice(0, length)
    held = held.slice(length)
    return mask(safe)
  }
  return { push: (piece) => release(safeLength((held += piece))), end: () => release(held.length) }
}

/** Up to a private key or a word that has begun and not ended. */
function settledLength(text: string): number {
  const key = [...text.matchAll(KEY_START)].at(-1)?.index
  if (key !== undefined && text.length - key < LONGEST_KEY && !KEY_END.test(text.slice(key))) return key
  const recent = text.slice(-LONGEST_TOKEN)
  const header = /-----(?:BEGIN|END)[A-Z -]*$/.exec(recent)?.index
  const word = Math.max(...[' ', '\t', '\n', '\r'].map((space) => recent.lastIndexOf(space))) + 1
  const isOpen = /\w|--/.test(recent.slice(word)) && (word > 0 || recent === text)
  return text.length - recent.length + (header ?? (isOpen ? word : recent.length))
}
