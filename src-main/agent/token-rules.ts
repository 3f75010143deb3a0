import { rules } from '@secretlint/secretlint-rule-preset-recommend'
import { escapeRegExp } from '../platform/escape.ts'

/** A secret in a text. */
export interface Finding {
  start: number
  end: number
  /** What it is, in words for the user. */
  source: string
}

export const MASK = '[secret]'
export const KEY_START = /-----BEGIN [A-Z ]*PRIVATE KEY[A-Z ]*-----/g
export const KEY_END = /-----END [A-Z ]*PRIVATE KEY/
export const LONGEST_KEY = 16_000

/** A whole line may be masked already, when the key's file is known. */
const WHOLE_LINE = String.raw`(?:[A-Za-z\d+/]{40}|\n${escapeRegExp(MASK)})`
const FIRST_KEY_LINE = new RegExp(`^.{0,300}?${WHOLE_LINE}`, 's')
const LINE_OF_CUT_KEY = new RegExp(String.raw`(?<!\\)[A-Za-z\d+/]{40,}=*|(?<=${WHOLE_LINE}\r?\n)[A-Za-z\d+/]+=*$`, 'gm')

/** Kinds that secretlint's rules lack: AWS key ids, Stripe's and Google's keys, OpenAI's look-alikes, and JWTs. */
const MORE_TOKENS =
  /\b(?:A[KS]IA[A-Z\d]{16}\b|[sr]k_(?:live|test)_\w{16,}|AIza[\w-]{35}|sk-(?=[\w-]{0,200}\d)[\w-]{32,}|eyJ[\w-]{8,2000}\.eyJ[\w-]{8,}\.[\w-]{16,})/g
/** secretlint's rule misses the one key in thirty that ends in a sign. */
const AWS_SECRET = /secret_?access_?key["']?\s{0,9}[:=]\s{0,9}["']?([A-Za-z\d+/]{40})/gi
const URL_PASSWORD = /^[^/]+\/\/[^:/]*:([^@]+)@/
/** These two need whole files, and the third would let a comment in the text turn the others off. */
const UNUSED_RULES = /-(gcp|privatekey|filter-comments)$/

/** Every rule needs one of these. Most short texts have none, and the rules take 20 ms to compile. */
const MAY_HOLD_TOKEN = /[\w+/-]{16}|:\/\/|_auth|xox|xapp|-----BEGIN/

const reported = new Set<string>()
// secretlint's own runner is asynchronous, and a log must mask as it writes. Its rules are not.
const context = {
  createTranslator: () => (_: string, values: object) => values,
  report: ({ message }: { message: Record<string, string> }) => Object.values(message).forEach((v) => reported.add(v)),
}
const scanners = rules
  .filter(({ meta }) => !UNUSED_RULES.test(meta.id))
  .map((rule) => rule.create(context as never, {}))

export function findTokens(text: string): Finding[] {
  if (!MAY_HOLD_TOKEN.test(text)) return []
  reported.clear()
  for (const scanner of scanners) void scanner.file?.({ content: text, filePath: '.npmrc' } as never)
  for (const [token] of text.matchAll(MORE_TOKENS)) reported.add(token)
  for (const [, key = ''] of text.matchAll(AWS_SECRET)) reported.add(key)
  const findings = findPrivateKeys(text)
  if (reported.size === 0) return findings
  const values = [...reported].filter(Boolean).sort((a, b) => b.length - a.length)
  for (const { 0: value, index } of text.matchAll(new RegExp(values.map(escapeRegExp).join('|'), 'g'))) {
    const [upToHost = `${value}@`, secret = value] = URL_PASSWORD.exec(value) ?? []
    const end = index + upToHost.length - 1
    findings.push({ start: end - secret.length, end, source: secret === value ? 'an access token' : 'a password' })
  }
  return findings
}

/** Line by line, so that the start of a key, or a key behind line numbers, is found too. */
function findPrivateKeys(text: string): Finding[] {
  return [...text.matchAll(KEY_START)].flatMap(({ 0: header, index }) => {
    const from = index + header.length
    const rest = text.slice(from, from + LONGEST_KEY)
    const end = KEY_END.exec(rest)?.index
    const body = rest.slice(0, end)
    // Code that only names the header has no such line after it.
    if (!FIRST_KEY_LINE.test(body)) return []
    const line = end === undefined ? LINE_OF_CUT_KEY : /(?<!\\)[A-Za-z\d+/]+=*(?=\r?\n|\\[rn]| |$)/g
    return [...body.matchAll(line)].map(({ 0: { length }, index }) => ({
      start: from + index,
      end: from + index + length,
      source: 'a private key',
    }))
  })
}
