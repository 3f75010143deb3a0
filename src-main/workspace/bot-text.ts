import { isDeepStrictEqual } from 'node:util'
import { isMap, isNode, isScalar, isSeq, parseDocument, visit, type Document } from 'yaml'
import { withChanges } from '../common/bot-settings.ts'
import type { BotChanges } from '../contract/bot.ts'
import { InputError, orUndefined } from '../contract/errors.ts'
import { parseBot, splitBotText } from './bot-file.ts'

const BYTE_ORDER_MARK = '\uFEFF'
const STYLE = { lineWidth: 0, flowCollectionPadding: false, doubleQuotedAsJSON: true }

/** A bot file's text with `changes` made. Lines that hold no changed key stay as they are. */
export function editBotText(raw: string, changes: BotChanges, file: string): string {
  const mark = raw.startsWith(BYTE_ORDER_MARK) ? BYTE_ORDER_MARK : ''
  const text = raw.slice(mark.length).replace(/\r\n?/g, '\n')
  const before = parseBot(text, file, false)
  const { prompt, ...settings } = changes

  const held: Record<string, unknown> = before.settings
  const changed = Object.entries(settings).filter(
    ([key, value]) => value !== undefined && !isDeepStrictEqual(value, held[key] ?? null),
  )
  const newPrompt = prompt?.replaceAll('\r\n', '\n').trim() ?? before.prompt
  if (changed.length === 0 && newPrompt === before.prompt) return raw
  const edited = rewrite(text, file, changed, newPrompt === before.prompt ? undefined : newPrompt)

  // Through a YAML alias, a change to one key could reach another, such as the folder.
  const after = orUndefined(() => parseBot(edited, file, false))
  if (!isDeepStrictEqual(after?.settings, withChanges(before, changes).settings)) {
    const hint = 'Write its aliases (*name) out in a text editor.'
    throw new InputError('uneditable-file', `${file} ties this setting to another one.`, hint)
  }
  return mark + (/^[^\n]*\r\n/.test(raw) ? edited.replaceAll('\n', '\r\n') : edited)
}

/** Sets keys of any name, or removes them with `null`. `text` has LF line ends. */
export function rewrite(text: string, file: string, entries: [string, unknown][], prompt?: string): string {
  const { frontMatter, linesAbove, body } = splitBotText(text, file)
  const head = text.slice(0, text.length - body.length)
  const opening = head ? `${head.split('\n', linesAbove).join('\n')}\n` : '---\n'
  const closing = head ? head.slice(opening.length + frontMatter.length).replace(/\n?$/, '\n') : '---\n'
  const settings = entries.reduce((yaml, [key, value]) => setKey(yaml, key, value), frontMatter)
  const gap = body.trim() ? /^\n*/.exec(body)?.[0] : '\n'
  return opening + settings + closing + (prompt === undefined ? body : `${gap}${prompt}\n`)
}

/** Printing a Document respaces all of it, so only the lines of this key pass through one. */
function setKey(yaml: string, key: string, value: unknown): string {
  const { contents } = parseDocument(yaml)
  const startsLine = (offset: number) => offset === 0 || yaml[offset - 1] === '\n'
  if (isMap(contents) && (contents.flow || !startsLine(contents.range[0]))) return setIn(yaml, key, value)

  const pair = isMap(contents) && contents.items.find((pair) => isScalar(pair.key) && pair.key.value === key)
  if (!pair) return value === null ? yaml : yaml + setIn('', key, value)
  const start = pair.key.range[0]
  const end = yaml.indexOf('\n', (pair.value ?? pair.key).range[1] - 1) + 1
  return yaml.slice(0, start) + setIn(yaml.slice(start, end), key, value) + yaml.slice(end)
}

function setIn(yaml: string, key: string, value: unknown): string {
  const document: Document = parseDocument(yaml)
  const old = document.get(key, true)
  if (value === null) {
    const comments = commentsIn(document)
    document.delete(key)
    if (isMap(document.contents) && document.contents.items.length === 0) return comments
  } else if (isSeq(old) && Array.isArray(value)) {
    // An item that stays keeps its node, and so its comments.
    const unused = new Set(old.items.filter(isNode))
    old.items = value.map((item: unknown) => {
      const kept = [...unused].find((node) => isDeepStrictEqual(node.toJSON(), item))
      return kept && unused.delete(kept) ? kept : document.createNode(item)
    })
  } else if (isScalar(old) && old.value !== null && typeof value !== 'object') {
    old.value = value
  } else {
    document.set(key, Object.assign(document.createNode(value), { comment: isNode(old) ? old.comment : undefined }))
  }
  // A block scalar does not always give back the blanks at its edges.
  const node = document.get(key, true)
  if (isScalar(node) && typeof value === 'string' && /^\s|\n/.test(value)) node.type = 'QUOTE_DOUBLE'
  return document.toString({ ...STYLE, indentSeq: !/^- /m.test(yaml) })
}

function commentsIn(document: Document): string {
  const comments: string[] = []
  visit(document, {
    Node(_key, { commentBefore, comment }) {
      for (const text of [commentBefore, comment]) if (text) comments.push(...text.split('\n'))
    },
  })
  return comments.map((line) => `#${line}\n`).join('')
}
