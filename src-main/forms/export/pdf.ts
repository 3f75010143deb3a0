// A document's pages with real fields over its blanks.
import { readFile } from 'node:fs/promises'
import { PDFDict, PDFDocument, PDFName, type PDFPage } from '@cantoo/pdf-lib'
import {
  hasPlace,
  pageInFile,
  type Field,
  type FieldBox,
  type FormPage,
  type FormResult,
} from '../../contract/forms.ts'
import { flatSize, rectOf } from '../../documents/common/flat-page.ts'
import { flattenAs } from '../../documents/flatten/flatten.ts'
import { DPI, usualScale } from '../../documents/geometry.ts'
import { findLayout } from '../../documents/layout/layout.ts'
import type { Ocr } from '../../documents/ocr/ocr.ts'
import type { FormDocument } from '../../documents/open/document.ts'
import { jpegOf } from '../../documents/open/vips.ts'
import { wordsOf } from '../../documents/text.ts'
import { PdfFields, type Area } from './pdf-fields.ts'
import { HiddenText } from './pdf-text.ts'

/** In degrees. A page that is more askew than this is straightened, since a field cannot be. */
const MOST_SKEW = 0.25
/** A scan with more characters than this has been through OCR already. */
const FEW_CHARACTERS = 40

export async function fillablePdf(result: FormResult, file: string, document: FormDocument, ocr: () => Promise<Ocr>) {
  const pdf = await PDFDocument.create()
  const [fields, hidden] = [await PdfFields.of(pdf), new HiddenText(pdf)]
  const original = document.jpeg ? undefined : await loadOriginal(file)
  pdf.setTitle(result.source)

  for (const [index, lie] of result.pages.entries()) {
    const number = pageInFile(result, index + 1) - 1
    const source = document.page(number)
    const flat = flattenAs(source, lie)
    const isStraight = !lie.photo && Math.abs(lie.angle) <= MOST_SKEW
    const copy = isStraight ? await copyOf(original, number, pdf) : undefined
    const picture = async () => (isStraight ? (document.jpeg?.(number) ?? jpegOf(source.image)) : jpegOf(flat.image))
    const page = copy ?? (await pageWith(pdf, await picture(), isStraight ? lie : flatSize(lie)))
    const areaOf = (box: FieldBox) => inPoints(isStraight ? box : onFlatPage(box, lie), page)

    if (!copy || (!source.isDrawn && source.characters.length < FEW_CHARACTERS)) {
      const { lines } = await findLayout(flat, await ocr(), true)
      const words = lines
        .sort((a, b) => a.top - b.top)
        .flatMap((line) => wordsOf(line).map((word) => ({ ...word, top: line.top, bottom: line.bottom })))
      hidden.write(
        page,
        words.map((word) => ({ text: word.text, ...areaOf(flat.frame.toField(word)) })),
      )
    }
    for (const field of fieldsOn(result, index + 1)) fields.add(field, page, areaOf(field.box))
  }
  return pdf.save({ updateFieldAppearances: false })
}

/** Nothing for a file that this library cannot take apart, whose pages then become pictures. */
async function loadOriginal(file: string): Promise<PDFDocument | undefined> {
  return PDFDocument.load(await readFile(file), { password: '', updateMetadata: false }).catch(() => undefined)
}

/** Without its own fields, and without links and actions, which would bring the file's other pages along. */
async function copyOf(
  original: PDFDocument | undefined,
  index: number,
  pdf: PDFDocument,
): Promise<PDFPage | undefined> {
  const page = original?.getPages()[index]
  if (!original || page?.getRotation().angle !== 0) return undefined
  const isComment = (annotation: unknown) => !/^\/(Widget|Link|Popup)$/.test(String(annotation))
  const comments = (page.node.Annots()?.asArray() ?? []).flatMap((ref) => {
    const annotation = original.context.lookupMaybe(ref, PDFDict)
    for (const key of ['P', 'Popup', 'IRT', 'A', 'AA']) annotation?.delete(PDFName.of(key))
    return annotation && isComment(annotation.get(PDFName.of('Subtype'))) ? ref : []
  })
  page.node.set(PDFName.of('Annots'), original.context.obj(comments))
  for (const key of ['AA', 'B', 'Tabs', 'StructParents']) page.node.delete(PDFName.of(key))
  const [copy] = await pdf.copyPages(original, [index])
  return pdf.addPage(copy)
}

async function pageWith(pdf: PDFDocument, jpeg: Uint8Array, size: { width: number; height: number }): Promise<PDFPage> {
  const isPaperSize = Math.abs(usualScale(size) - 1) < 0.03
  const scale = ((isPaperSize ? 1 : usualScale(size)) * 72) / DPI
  const [width, height] = [size.width * scale, size.height * scale]
  const page = pdf.addPage([width, height])
  // A copy, since the library reads the whole buffer that the bytes lie in.
  page.drawImage(await pdf.embedJpg(new Uint8Array(jpeg)), { width, height })
  return page
}

function onFlatPage(box: FieldBox, lie: FormPage): FieldBox {
  const [{ x, y, width, height }, size] = [rectOf(box, lie), flatSize(lie)]
  return { x: x / size.width, y: y / size.height, width: width / size.width, height: height / size.height }
}

function inPoints(box: FieldBox, page: PDFPage): Area {
  const { x, y, width, height } = page.getCropBox()
  return {
    x: x + box.x * width,
    y: y + (1 - box.y - box.height) * height,
    width: box.width * width,
    height: box.height * height,
  }
}

/** With the cells of its lists, each before the first field that lies below it. */
function fieldsOn({ fields, tables = [] }: FormResult, page: number): Field[] {
  const all = fields.filter((field) => field.page === page && hasPlace(field))
  for (const { columns, rows } of tables.filter((table) => table.page === page)) {
    const cells = rows.flatMap((row, index) =>
      row.map((cell, column): Field => {
        const label = `${columns[column] || `Column ${column + 1}`} ${index + 1}`
        return { ...cell, name: label.replace(/\s+/g, '_'), label, expected_data_type: 'string', expected_length: null }
      }),
    )
    const below = all.findIndex(({ box }) => box.y > (cells[0]?.box.y ?? 0))
    all.splice(below < 0 ? all.length : below, 0, ...cells)
  }
  return all
}
