// What the user is shown of a document that a bot changed or made. No scan is read for it, so it is quick.
import { readFile, stat } from 'node:fs/promises'
import { basename } from 'node:path'
import type { DocumentChange, Picture } from '../contract/changes.ts'
import { toProblem } from '../contract/errors.ts'
import type { Preview } from '../contract/run-history.ts'
import { DOCUMENT_ENDINGS, documentLimits, hasEnding, PICTURE_ENDINGS } from './common/limits.ts'
import type { NamedFile } from './document-worker.ts'
import type { Documents } from './documents.ts'
import { fitPicture } from './fit-picture.ts'
import { nameOf } from './office/references.ts'

const [MOST_CELLS, MOST_COMPARED, MOST_PREVIEWED] = [2000, 1_000_000, 40_000]

/** A PDF's is its first page. */
async function pictureOf(file: string): Promise<Picture> {
  const { megabytes } = documentLimits
  if ((await stat(file)).size > megabytes * 1e6) throw new Error(`It is larger than ${megabytes} MB.`)
  const fitted = await fitPicture(await readFile(file))
  if ('fault' in fitted) throw new Error(fitted.fault)
  return { ...fitted.original, dataUrl: `data:image/jpeg;base64,${Buffer.from(fitted.jpeg).toString('base64')}` }
}

async function textOf(
  documents: Documents,
  file: NamedFile,
  most: number,
): Promise<{ markdown: string; cut: boolean }> {
  let text = ''
  for await (const { markdown } of documents.read(file, { ocr: false })) {
    text += `${text && '\n'}${markdown}\n`
    if (text.length > most) return { markdown: text.slice(0, text.lastIndexOf('\n', most) + 1 || most), cut: true }
  }
  return { markdown: text, cut: false }
}

async function changeIn(documents: Documents, path: string, files: (string | undefined)[]): Promise<DocumentChange> {
  const ofBoth = <Result>(read: (file: NamedFile) => Promise<Result>) =>
    Promise.all(files.map(async (file) => (file === undefined ? undefined : read({ file, name: basename(path) }))))
  const pictures = async (): Promise<DocumentChange> => {
    const [before, after] = await ofBoth(({ file }) => pictureOf(file))
    return { kind: 'pictures', before, after }
  }
  if (hasEnding(path, PICTURE_ENDINGS)) return pictures()

  const books = await ofBoth((file) => documents.sheets(file))
  if (books.some(Boolean)) {
    const all = new Map<string, { sheet: string; row: number; column: number; before: string; after: string }>()
    for (const [index, side] of (['before', 'after'] as const).entries()) {
      for (const { name: sheet, cells } of books[index] ?? []) {
        for (const { row, column, text } of cells) {
          const key = JSON.stringify([sheet, row, column])
          all.set(key, { sheet, row, column, before: '', after: '', ...all.get(key), [side]: text })
        }
      }
    }
    const order = books.flatMap((sheets) => sheets?.map(({ name }) => name) ?? [])
    const changed = [...all.values()].filter(({ before, after }) => before !== after)
    changed.sort((a, b) => order.indexOf(a.sheet) - order.indexOf(b.sheet) || a.row - b.row || a.column - b.column)
    const cells = changed
      .slice(0, MOST_CELLS)
      .map(({ row, column, ...rest }) => ({ ...rest, cell: nameOf({ row, column }) }))
    return { kind: 'cells', cells, more: changed.length - cells.length }
  }
  const [before, after] = await ofBoth((file) => textOf(documents, file, MOST_COMPARED))
  const isScan = [before, after].every(
    (side) => !side || /^## Page 1\s+\[Text in its pictures is not shown\.\]\s*$/.test(side.markdown),
  )
  return isScan
    ? pictures()
    : {
        kind: 'text',
        before: before?.markdown ?? '',
        after: after?.markdown ?? '',
        cut: Boolean(before?.cut || after?.cut),
      }
}

/** `open` is called only for a document, so that a change to a text file loads none of this. */
export const documentComparer =
  (open: () => Promise<Documents>) => async (path: string, before?: string, after?: string) => {
    if (!hasEnding(path, [...DOCUMENT_ENDINGS, ...PICTURE_ENDINGS]) || hasEnding(path, ['eml'])) return undefined
    return changeIn(await open(), path, [before, after]).catch((error: unknown): DocumentChange => ({
      kind: 'unreadable',
      reason: toProblem(error).message,
    }))
  }

export async function previewDocument(
  open: () => Promise<Documents>,
  file: string,
  path: string,
): Promise<Preview | undefined> {
  if (hasEnding(path, ['tif', 'tiff'])) return { kind: 'image', dataUrl: (await pictureOf(file)).dataUrl }
  if (!hasEnding(path, DOCUMENT_ENDINGS)) return undefined
  const text = await textOf(await open(), { file, name: basename(path) }, MOST_PREVIEWED)
  return { kind: 'document', ...text, dataUrl: hasEnding(path, ['pdf']) ? (await pictureOf(file)).dataUrl : undefined }
}
