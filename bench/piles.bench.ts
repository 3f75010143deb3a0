import { readdirSync, writeFileSync } from 'node:fs'
import { join, parse } from 'node:path'
import { PDFDocument } from '@cantoo/pdf-lib'
import { test } from 'vitest'
import { openDocument } from '../src-main/documents/open/open.ts'
import { jpegOf } from '../src-main/documents/open/vips.ts'
import { report } from './figures.ts'
import { cases, extract, inputsOf, newFolder, readJson, resultOf } from './form-cases.ts'

const PAGES = 60
const share = (checks: boolean[]) => checks.filter(Boolean).length / checks.length

/** Both editions of the W-9 count as one kind, as do all copies of the 1099. */
const kindOf = (file: string) =>
  parse(file)
    .name.replace(/^(irs-w9|fw9).*/, 'w9')
    .replace(/^(f1099|fw8ben|order|receipt).*/, '$1')

/** Shuffled documents as pictures, as a scanner gives them, with a dusty blank back after one in four. */
async function scanPile(seed: number) {
  const random = () => (seed = (seed * 48271) % 2147483647) / 2147483647
  const files = ['filled', 'written', 'photo', 'real'].flatMap(inputsOf).map((file) => ({ file, place: random() }))
  const pdf = await PDFDocument.create()
  async function add(image) {
    const size = { width: image.width * 0.36, height: image.height * 0.36 }
    pdf.addPage([size.width, size.height]).drawImage(await pdf.embedJpg(new Uint8Array(await jpegOf(image))), size)
  }
  const truths = []
  for (const { file } of files.sort((a, b) => a.place - b.place)) {
    const [document, first] = [await openDocument(file), pdf.getPageCount() + 1]
    if (first + document.pageCount - 1 <= PAGES) {
      for (let page = 0; page < document.pageCount; page++) await add(document.page(page).image)
      truths.push({ kind: kindOf(file), pages: [first, pdf.getPageCount()] })
      const dust = () => Uint8Array.from({ length: 1700 * 2200 }, () => (random() < 2e-5 ? 60 : 235 + 15 * random()))
      if (pdf.getPageCount() < PAGES && random() < 0.25) await add({ width: 1700, height: 2200, pixels: dust() })
    }
    document.close()
  }
  const file = join(newFolder(), 'pile.pdf')
  writeFileSync(file, await pdf.save())
  return { file, truths }
}

test('a pile of 60 pages', async () => {
  const { file, truths } = await scanPile(Number(process.env.BOTYARD_PILE_SEED ?? 20260))
  const { out } = await extract([file])
  const results = readdirSync(out).map((name) => readJson(join(out, name)))
  const found = truths.map(({ pages }) => results.find(({ source_pages }) => String(source_pages) === String(pages)))
  const isSorted = (one: number) =>
    truths.every(
      (other, index) => !found[index] || (other.kind === truths[one].kind) === (found[index].kind === found[one].kind),
    )
  const value = share(truths.map((_, index) => Boolean(found[index]) && isSorted(index)))
  report({ name: `Of a pile's ${truths.length} documents, split and sorted rightly`, value, atLeast: 0.95, unit: '' })
  const holds = (page: number) =>
    results.some(
      ({ source_pages: [first, last], blank_pages = [] }) =>
        (page >= first && page <= last) || blank_pages.includes(page),
    )
  const lost = Array.from({ length: PAGES }, (_, index) => index + 1).filter((page) => !holds(page))
  report({ name: 'Its pages that are lost', value: lost.length, atMost: 0, unit: '' })
})

test('asked fields', async () => {
  const truths = readJson(join(import.meta.dirname, 'unlabelled', 'asked.json'))
  const files = Object.keys(truths).map((name) => join(cases, 'unlabelled', name))
  const { out } = await extract([...files, '--fields', 'Invoice number, Date, Total'])
  const bare = (text: string) => text.replace(/EURO?|[^\p{L}\p{N}]/gu, '')
  const checks = files.flatMap((file) =>
    truths[parse(file).base].map((right, index) =>
      right.map(bare).includes(bare(resultOf(out, file).fields[index]?.value ?? 'unread')),
    ),
  )
  report({ name: 'Number, date and total of 20 invoices and receipts', value: share(checks), atLeast: 0.9, unit: '' })
})
