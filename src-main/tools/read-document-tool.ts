import pLimit from 'p-limit'
import { pMapIterable } from 'p-map'
import { z } from 'zod'
import { capture, type Environment } from '../agent/environment.ts'
import type { Tool } from '../agent/tool.ts'
import { counted } from '../common/words.ts'
import {
  DOCUMENT_ENDINGS,
  documentLimits,
  documentTypesInWords,
  hasEnding,
  PICTURE_ENDINGS,
} from '../documents/common/limits.ts'
import type { Documents } from '../documents/documents.ts'
import type { Sandbox } from './command-runner.ts'
import { shellName, withCopy } from './sandbox-files.ts'

/** In characters: the most of one file, of all files, and the least that is worth giving of one. */
const ROOM = { one: 24_000, all: 60_000, least: 600 }
const ENDINGS = [
  ...DOCUMENT_ENDINGS,
  ...PICTURE_ENDINGS,
  'heic',
  'heif',
  'doc',
  'xls',
  'ppt',
  'rtf',
  'msg',
  'txt',
  'md',
  'csv',
]

const input = z.object({
  path: z.string().min(1).nullish().describe('A file, or a folder for all the documents in and below it.'),
  paths: z.array(z.string().min(1)).nullish().describe('Several files or folders.'),
  pages: z.coerce
    .string()
    .nullish()
    .describe('Only these pages, sheets or slides of each file, such as "1" or "2-4,7".'),
  skip: z.int().min(0).nullish().describe('To go on where an answer was cut short, as it says.'),
})
type Input = z.infer<typeof input>

export interface DocumentAccess {
  open: () => Promise<Documents>
  /** A folder on the host that is removed with the run. */
  scratchFolder: string
}

const namesIn = ({ path, paths }: Input) => [...(path ? [path] : []), ...(paths ?? [])]

export function readDocumentTool(sandbox: Sandbox, { open, scratchFolder }: DocumentAccess): Tool<Input> {
  const { progress, redactor } = sandbox
  // The shell takes one request at a time.
  const inTurn = pLimit(1)
  const environment: Pick<Environment, 'readFile'> = {
    readFile: (...args) => inTurn(() => sandbox.environment.readFile(...args)),
  }

  async function filesAt(path: string, signal: AbortSignal): Promise<string[]> {
    const found = await environment.readFile(path, { maxBytes: 0, signal })
    if (!('fault' in found) || found.fault !== 'folder') return [path]
    const { output } = await capture(
      sandbox.environment,
      `find ${shellName(`${path.replace(/\/$/, '')}/`)} -mindepth 1 -name '.*' -prune -o -type f -print 2>/dev/null`,
      signal,
    )
    const files = output.split('\n').map((name) => name.replace(/^(\.\/)+/, ''))
    return files
      .filter((name) => hasEnding(name, ENDINGS) && !/(^|\/)~\$/.test(name))
      .sort(new Intl.Collator('en', { numeric: true }).compare)
  }

  /** Reads no further than there is room for, since a scanned page takes seconds. */
  async function read(
    file: string,
    { pages, skip }: Input,
    room: number,
    signal: AbortSignal,
  ): Promise<{ text: string }> {
    let [text, skipped] = ['', skip ?? 0]
    const options = { pages: pages ?? undefined, ahead: room < ROOM.one ? 1 : undefined, signal }
    for await (const { number, count, markdown } of (await open()).read({ file, name: 'The file' }, options)) {
      // Masking comes before cutting: half of a secret could no longer be recognised.
      const rest = redactor.text(markdown).slice(skipped)
      const left = room - text.length
      const end =
        rest.length <= left
          ? rest.length
          : rest.lastIndexOf('\n', left) > left / 2
            ? rest.lastIndexOf('\n', left) + 1
            : left
      text += `${rest.slice(0, end).replace(/\p{Cs}/gu, '')}\n\n`
      if (end < rest.length)
        return {
          text: `${text}[Cut short, on page ${number} of ${count}. Go on with pages: "${number}-", skip: ${skipped + end}]`,
        }
      if (number < count && !pages && room - text.length < ROOM.least / 4)
        return { text: `${text}[It has ${count} pages. Go on with pages: "${number + 1}-"]` }
      skipped = 0
    }
    return { text: text.trimEnd() }
  }

  return {
    name: 'read_document',
    description:
      `Gives the text of documents as Markdown: ${documentTypesInWords}. Scans and photos are read with OCR. Give it ` +
      'a folder or many files at once, and you get as much of each as there is room for. A sheet comes with its row ' +
      'numbers, column letters and formulas.',
    input,
    summarize: (given) =>
      [
        'read_document',
        ...namesIn(given).map((path) => (/[\s"]/.test(path) ? JSON.stringify(path) : path)),
        ...(given.pages ? [`(pages ${given.pages})`] : []),
      ].join(' '),
    async run(given, signal) {
      const all: string[] = []
      for (const path of namesIn(given)) all.push(...(await filesAt(path, signal)))
      if (all.length === 0)
        return { status: 'failed', text: namesIn(given).length > 0 ? 'There is no document there.' : 'Give a path.' }
      // With several files, `skip` counts files.
      const first = all.length > 1 ? (given.skip ?? 0) : 0
      const files = all.slice(first, first + ROOM.all / ROOM.least)
      const room = Math.min(ROOM.one, Math.floor(ROOM.all / files.length))
      const each = all.length > 1 ? { ...given, skip: 0 } : given
      const readOne = async (path: string) => {
        const copy = { path, megabytes: documentLimits.megabytes, scratchFolder }
        return [path, await withCopy(environment, copy, signal, (file) => read(file, each, room, signal))] as const
      }
      const blocks: string[] = []
      let hasRead = false
      for await (const [path, result] of pMapIterable(files, readOne, { concurrency: (await open()).concurrency })) {
        const block =
          typeof result === 'string'
            ? `# ${JSON.stringify(path)} failed: ${result}`
            : `# ${JSON.stringify(path)}\n\n${result.text}`
        hasRead ||= typeof result !== 'string'
        blocks.push(block)
        progress.output(`${block}\n\n`)
      }
      const left = all.length - first - files.length
      if (left > 0)
        blocks.push(
          `[No room for ${counted(left, 'more file')}. Call again with the same paths, and skip: ${first + files.length}]`,
        )
      return { status: hasRead ? 'ok' : 'failed', text: blocks.join('\n\n') }
    },
  }
}
