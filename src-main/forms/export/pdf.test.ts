import { join } from 'node:path'
import { PDFDocument } from '@cantoo/pdf-lib'
import { expect, test } from 'vitest'
import { answers, drawOrderForm, pileOf, scanOf } from '../../../e2e/support/drawn-form.ts'
import { useReader, valuesOf } from '../../../e2e/support/form-reading.ts'
import { testModels } from '../../../e2e/support/ocr-models.ts'
import { scratchFolder } from '../../../e2e/support/scratch.ts'
import { openPdf } from '../../documents/open/pdf.ts'

const [{ reader }, models] = [await useReader(), await testModels()]

/** Written by pdf-lib, and read back by PDFium. */
async function fillable(name: string, bytes: Buffer, change = (result) => result, pages = undefined) {
  const file = join(scratchFolder({ [name]: bytes }), name)
  const result = change(await reader.read(file, { models, pages }))
  const pdf = Buffer.from(await reader.fillable(file, result, { models }))
  const document = await openPdf(pdf, 'out.pdf')
  const page = document.page(0)
  document.close()
  const text = page.characters.map((character) => character.text).join('')
  return { result, pdf, page, text, pageCount: document.pageCount }
}

test("a flat PDF keeps its page, and gains named fields in reading order that hold any script's values", async () => {
  const expected = { ...answers, Contact_email: 'łódź@例.jp' }
  const correct = (result) => ({
    ...result,
    fields: result.fields.map((field) => ({ ...field, value: expected[field.name] })),
  })
  const pile = await pileOf(undefined, await drawOrderForm())
  const { result, pdf, page, text, pageCount } = await fillable('order.pdf', pile, correct, [2, 2])

  expect([pageCount, text]).toEqual([1, expect.stringContaining('Purchaseorder')])
  expect(page.widgets.map(({ name, value }) => [name, value])).toEqual(Object.entries(expected))
  for (const [index, { box }] of result.fields.entries()) {
    expect(page.widgets[index].left / page.image.width).toBeCloseTo(box.x, 2)
    expect(page.widgets[index].top / page.image.height).toBeCloseTo(box.y, 2)
  }
  const comb = (await PDFDocument.load(pdf)).getForm().getTextField('Account_number')
  expect([comb.isCombed(), comb.getMaxLength()]).toEqual([true, 6])
})

test('a scan that lies on its side becomes upright and searchable', async () => {
  const { result, page, pdf } = await fillable(
    'order.jpg',
    await scanOf(await drawOrderForm(answers), '.jpg', { angle: 92 }),
  )
  expect(Object.fromEntries(page.widgets.map(({ name, value }) => [name, value]))).toEqual(valuesOf(result))
  expect(page.widgets[0].left / page.image.width).toBeCloseTo(136 / 612, 1)
  expect(await searchableTextOf(pdf)).toMatch(/Purchase order.*return this page to the sales office/s)
})

/** The reader passes over text that is not drawn, so PDFium is asked directly. */
async function searchableTextOf(pdf: Buffer) {
  const { Pdfium } = await import('../../documents/open/pdfium.ts')
  const pdfium = await Pdfium.load()
  const { api } = pdfium
  const pointer = pdfium.allocate(pdf.length)
  pdfium.bytes.set(pdf, pointer)
  const page = api.FPDFText_LoadPage(api.FPDF_LoadPage(api.FPDF_LoadMemDocument(pointer, pdf.length, ''), 0))
  const length = api.FPDFText_CountChars(page)
  return String.fromCharCode(...Array.from({ length }, (_, index) => api.FPDFText_GetUnicode(page, index)))
}
