import { open, readdir, stat } from 'node:fs/promises'
import { basename, extname } from 'node:path'
import { InputError, messageOf } from '../contract/errors.ts'
import { formExtensions } from '../contract/forms.ts'

const HEAD_BYTES = 64
/** How PDF, PNG, JPEG, TIFF, WebP and HEIC files begin, with each byte as a character. */
const READABLE = /^(%PDF-|\x89PNG|\xff\xd8\xff|II[*+]\0|MM\0[*+]|RIFF.{4}WEBP|.{4}ftyp(hei[cxms]|hev[cx]|mif1))/s
/** Downloads and copies that are still arriving, and the files by which Word marks a document as open. */
const UNFINISHED = /^~\$|\.(part|partial|filepart|crdownload|download|tmp)$/i

/** Spreadsheets are not here, since the exports of an earlier run often lie beside the scans. */
const UNREAD_KINDS = [
  { endings: /^\.(docx?|docm|odt|rtf|pages|wpd)$/, what: 'a word processor’s file', remedy: 'Save it as a PDF.' },
  { endings: /^\.(pptx?|odp|o?xps|djvu?|e?ps)$/, what: 'a kind of document', remedy: 'Save or print it as a PDF.' },
  {
    endings: /^\.(bmp|dib|gif|avif|jp2|j2k|jpx|jxl|jxr|psd|pcx|tga|p[bgpn]m)$/,
    what: 'a kind of picture',
    remedy: 'Save it as a PNG or JPEG.',
  },
]

const endingOf = (path: string) => extname(path).toLowerCase()
const unreadKindOf = (path: string) => UNREAD_KINDS.find(({ endings }) => endings.test(endingOf(path)))

async function headOf(path: string): Promise<string> {
  const file = await open(path)
  try {
    const { buffer, bytesRead } = await file.read(Buffer.alloc(HEAD_BYTES), 0, HEAD_BYTES, 0)
    return buffer.toString('latin1', 0, bytesRead)
  } finally {
    await file.close()
  }
}

/** Whether a file in a folder is to be read, or else reported as a failure. The rest are plainly something else. */
export async function mayBeDocument(path: string): Promise<boolean> {
  if (UNFINISHED.test(basename(path))) return false
  if (formExtensions.includes(endingOf(path)) || unreadKindOf(path)) return true
  const head = await headOf(path).catch(() => undefined)
  if (head !== undefined && READABLE.test(head)) return true
  // With no ending to go by, only plain text is surely no document.
  return endingOf(path) === '' && (head === undefined || /\0|^(GIF8|\{\\rtf)/.test(head))
}

/** Rejects for a folder that could not be searched, and for a document of a kind that is not read. */
export async function refuseUnreadKinds(path: string): Promise<void> {
  const name = basename(path)
  if ((await stat(path).catch(() => undefined))?.isDirectory()) {
    const cause = await readdir(path).then(
      () => 'is a folder.',
      (error: unknown) => `is a folder that cannot be opened: ${messageOf(error)}`,
    )
    throw new InputError('unreadable-file', `${name} ${cause}`, 'Check that you can open it, and give the files in it.')
  }
  const kind = unreadKindOf(path)
  const head = kind && (await headOf(path).catch(() => undefined))
  if (kind && head && !READABLE.test(head)) {
    throw new InputError('wrong-type', `${name} is ${kind.what} that the form reader does not take.`, kind.remedy)
  }
}
