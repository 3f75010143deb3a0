// Opens any document as numbered parts: its pages, sheets or slides. Each kind's libraries load when they are needed.
import { createReadStream } from 'node:fs'
import { readFile, stat } from 'node:fs/promises'
import { buffer } from 'node:stream/consumers'
import { InputError, messageOf, toProblem } from '../../contract/errors.ts'
import { decodeUserText } from '../../platform/files.ts'
import { documentLimits, documentTypesInWords } from '../common/limits.ts'
import type { Ocr } from '../ocr/ocr.ts'
import type { Archive } from '../office/archive.ts'
import type { FormDocument } from '../open/document.ts'
import { markdownOf } from './placed-text.ts'
import type { FilledCell } from './sheets.ts'
import { paragraphs } from './table.ts'

export interface Part {
  /** Such as "Page 2". A document that is all one part has none. */
  title?: string
  markdown: string
  /** It needs OCR, which was not given. */
  isPartial?: boolean
}

export interface Source {
  count: number
  /** Counting from 0. */
  part(index: number, ocr?: () => Promise<Ocr>): Part | Promise<Part>
  /** Only of a workbook. */
  sheets?: () => { name: string; cells: FilledCell[] }[]
  close?(): void
}

const PICTURE = /^(\x89PNG|\xff\xd8\xff|II[*+]\0|MM\0[*+]|RIFF.{4}WEBP|.{4}ftyp)/s
/** Some programs write a little before it. A text may mention it too. */
const PDF = /^%PDF-|%PDF-\d\.\d\s*(%|\d+ \d+ obj)/
const MAIL = /^(From .*\r?\n)?([\w-]+:.*\r?\n([ \t].*\r?\n)*)*?(From|Received|Return-Path|MIME-Version|Message-ID):/i
const whole = (markdown: string): Source => ({ count: 1, part: () => ({ markdown }) })

/** Goes by the content, since files are often misnamed. A PDF's file is never held whole. */
export async function openSource(file: string | Buffer, name: string): Promise<Source> {
  const unreadable = (error: unknown): never => {
    if ((error as NodeJS.ErrnoException).code === 'EISDIR')
      throw new InputError('unreadable-file', `${name} is a folder.`, `Name the files in it, as in ${name}/*.`)
    throw new InputError(
      'unreadable-file',
      `${name} cannot be read: ${messageOf(error)}`,
      'Check that it is there, and that you can open it.',
    )
  }
  const start =
    typeof file === 'string'
      ? await buffer(createReadStream(file, { end: 4095 })).catch(unreadable)
      : file.subarray(0, 4096)
  const head = start.toString('latin1').replace(/^\xef\xbb\xbf/, '')
  if (head === '') throw new InputError('damaged-file', `${name} is empty.`, 'Scan, save or download it again.')
  if (PDF.test(head.slice(0, 1100)) && !head.startsWith('PK') && !MAIL.test(head))
    return pagesOf(await (await import('../open/pdf.ts')).openPdf(file, name))
  if ((typeof file === 'string' ? (await stat(file)).size : file.length) > documentLimits.megabytes * 1e6)
    throw new InputError(
      'file-too-large',
      `${name} is larger than ${documentLimits.megabytes} MB.`,
      'Split it into smaller files.',
    )
  const bytes = typeof file === 'string' ? await readFile(file) : file
  if (PICTURE.test(head)) return pagesOf(await (await import('../open/picture.ts')).openPicture(bytes, name))
  if (head.startsWith('PK'))
    return officeSource(await (await import('../office/archive.ts')).Archive.open(bytes, name), name)
  if (MAIL.test(head)) return mailSource(bytes)
  refuseOldOffice(bytes, name)
  const isUtf16 = /^(\xff\xfe|\xfe\xff)/.test(head)
  if ((head.includes('\0') && !isUtf16) || head.startsWith('{\\rtf')) throw unknownKind(name)
  return whole(decodeUserText(name, bytes))
}

const unknownKind = (name: string) =>
  new InputError(
    'wrong-type',
    `${name} is none of the kinds that can be read: ${documentTypesInWords}.`,
    'Save it as one of them.',
  )

/** Office keeps a file with a password in its old format too. */
export function refuseOldOffice(bytes: Buffer, name: string): void {
  if (bytes.toString('hex', 0, 4) !== 'd0cf11e0') return
  if (bytes.includes(Buffer.from('EncryptedPackage', 'utf16le')))
    throw new InputError(
      'password-protected',
      `${name} is protected by a password.`,
      'Open it, and save a copy without one.',
    )
  throw new InputError(
    'wrong-type',
    `${name} is in an old format of Office, such as .doc, .xls or .msg.`,
    'Save it as .docx, .xlsx, .pptx or .eml.',
  )
}

function pagesOf(document: FormDocument): Source {
  return {
    count: document.pageCount,
    close: () => document.close(),
    async part(index, ocr) {
      const title = `Page ${index + 1}`
      const { phrases = [], turned = [], isPartial = true } = document.text?.(index) ?? {}
      if (!isPartial || !ocr)
        return { title, isPartial, markdown: paragraphs([markdownOf(phrases), turned.join('\n')]) }
      return { title, markdown: await (await import('./scan.ts')).scanToMarkdown(document.page(index), await ocr()) }
    },
  }
}

async function officeSource(archive: Archive, name: string): Promise<Source> {
  const { attribute, childOf, childrenOf, descendants } = await import('../office/xml.ts')
  const listOf = <Item>(
    items: Item[],
    titleOf: (item: Item, number: number) => string,
    markdownOf: (item: Item) => string,
  ): Source => ({
    count: items.length,
    part: (index) => ({ title: titleOf(items[index] as Item, index + 1), markdown: markdownOf(items[index] as Item) }),
  })
  const kind = /<(?:\w+:)?(document|workbook|presentation)[\s>]/.exec(archive.text(archive.main))?.[1]
  if (kind === 'document') return whole(await (await import('./word.ts')).wordToMarkdown(archive))
  if (kind === 'presentation') {
    const { slidesOf, slideToMarkdown } = await import('./slides.ts')
    return listOf(
      slidesOf(archive),
      (_, number) => `Slide ${number}`,
      (path) => slideToMarkdown(archive, path),
    )
  }
  if (kind === 'workbook') {
    const [{ Workbook }, { filledCells, sheetToMarkdown }] = await Promise.all([
      import('../office/workbook.ts'),
      import('./sheets.ts'),
    ])
    const workbook = new Workbook(archive)
    const sheets = () => workbook.sheets.map((sheet) => ({ name: sheet.name, cells: filledCells(workbook, sheet) }))
    return {
      ...listOf(
        workbook.sheets,
        (sheet, number) => `Sheet ${number}: ${sheet.name}`,
        (sheet) => sheetToMarkdown(workbook, sheet),
      ),
      sheets,
    }
  }
  if (archive.text('META-INF/manifest.xml').includes('encryption-data'))
    throw new InputError(
      'password-protected',
      `${name} is protected by a password.`,
      'Open it, and save a copy without one.',
    )
  const [content, styles] = [archive.xml('content.xml'), archive.xml('styles.xml')]
  const [body] = childrenOf(childOf(content, 'body'))
  if (!body) throw unknownKind(name)
  ;(await import('./open-document-styles.ts')).applyStyles(body, [styles, content])
  const { blocksIn, cellsOf, tableToMarkdown } = await import('./open-document.ts')
  if (body.name === 'text') {
    const marginOf = (kind: string) =>
      descendants(styles, kind.toLowerCase()).map((one) => blocksIn(one).replace(/^./s, `[${kind}] $&`))
    return whole(paragraphs([...marginOf('Header'), blocksIn(body), ...marginOf('Footer')]))
  }
  if (body.name !== 'spreadsheet') return listOf(childrenOf(body, 'page'), (_, number) => `Slide ${number}`, blocksIn)
  const tables = childrenOf(body, 'table')
  const sheets = () => tables.map((table) => ({ name: attribute(table, 'name') ?? '', cells: cellsOf(table) }))
  return {
    ...listOf(tables, (table, number) => `Sheet ${number}: ${attribute(table, 'name')}`, tableToMarkdown),
    sheets,
  }
}

/** The parts of its attachments follow the message. */
async function mailSource(bytes: Buffer): Promise<Source> {
  const { markdown, attachments } = await (await import('./email.ts')).readMail(bytes)
  const parts: Source['part'][] = [() => ({ markdown })]
  const opened: Source[] = []
  for (const { name, bytes } of attachments.slice(0, documentLimits.attachments)) {
    const source = await openSource(bytes, name).catch((error: unknown) => whole(`[${toProblem(error).message}]`))
    opened.push(source)
    for (let index = 0; index < source.count; index++) {
      parts.push(async (_, ocr) => {
        const part = await source.part(index, ocr)
        return { ...part, title: [`Attachment ${name}`, ...(part.title ? [part.title] : [])].join(', ') }
      })
    }
  }
  return {
    count: parts.length,
    part: (index, ocr) => parts[index]?.(index, ocr) ?? { markdown: '' },
    close: () => opened.forEach((one) => one.close?.()),
  }
}
