import { execFile } from 'node:child_process'
import { readdirSync, readFileSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { promisify } from 'node:util'
import { PDFDocument, StandardFonts } from '@cantoo/pdf-lib'
import { expect, test } from 'vitest'
import { root } from '../scripts/setup/shell.js'
import { medians, report, timed } from './figures.ts'
import { cli, newFolder, PEAK_PROBE } from './form-cases.ts'

const run = promisify(execFile)
const [LINES, LETTERS] = [50, 90]

/** The manual's words, on full pages. */
async function textPdf(pages: number) {
  const manual = readdirSync(join(root, 'docs'), { recursive: true }).flatMap((name) =>
    name.endsWith('.md') ? readFileSync(join(root, 'docs', name), 'utf8') : [],
  )
  const lines = manual
    .join(' ')
    .replace(/[^\w.,]+/g, ' ')
    .match(new RegExp(`\\S.{1,${LETTERS}} `, 'g'))
  const pdf = await PDFDocument.create()
  const font = await pdf.embedFont(StandardFonts.Helvetica)
  for (let page = 0; page < pages; page++) {
    const text = Array.from({ length: LINES }, (_, line) => lines[(page * LINES + line) % lines.length]).join('\n')
    pdf.addPage().drawText(text, { font, size: 10, lineHeight: 14, x: 60, y: 780 })
  }
  const file = join(newFolder(), 'text.pdf')
  writeFileSync(file, await pdf.save())
  return file
}

async function read(file: string) {
  const home = newFolder()
  writeFileSync(join(home, 'probe.cjs'), PEAK_PROBE)
  const options = { env: { ...process.env, BOTYARD_HOME: home }, maxBuffer: Infinity }
  const { stdout } = await run(process.execPath, ['--require', join(home, 'probe.cjs'), cli, 'read', file], options)
  return { stdout, megabytes: Number(readFileSync(join(home, 'kilobytes'), 'utf8')) / 1024 }
}

test('reading a PDF of text', async () => {
  const file = await textPdf(200)
  const { ours, theirs } = await medians(5, {
    ours: () => timed(() => read(file)),
    theirs: () => timed(() => run('pdftotext', [file, '-'], { maxBuffer: Infinity })),
  })
  report({ name: '`botyard read`, 200 pages, against `pdftotext`', value: ours, baseline: theirs, atMost: 5 })
  const [few, many] = [await read(file), await read(await textPdf(2000))]
  expect(many.stdout).toContain('## Page 2000\n')
  report({
    name: 'Its peak memory, 2,000 pages against 200',
    value: many.megabytes,
    baseline: few.megabytes,
    atMost: 1.3,
    unit: 'MB',
  })
})
