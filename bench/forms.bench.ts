import { execFile } from 'node:child_process'
import { copyFileSync, readdirSync, readFileSync } from 'node:fs'
import { join, parse, resolve } from 'node:path'
import { promisify } from 'node:util'
import { PDFDocument } from '@cantoo/pdf-lib'
import { expect, test } from 'vitest'
import { scratchFolder } from '../e2e/support/scratch.ts'
import { root } from '../scripts/setup/shell.js'
import { DOUBTFUL_BELOW } from '../src-main/contract/forms.ts'
import { report, timed } from './figures.ts'

const run = promisify(execFile)
const cases = resolve(root, process.env.BOTYARD_FORM_CASES ?? '../shared/forms')
const PEAK_PROBE = `process.on('exit', () => require('node:worker_threads').isMainThread &&
  require('node:fs').writeFileSync(__dirname + '/kilobytes', String(process.resourceUsage().maxRSS)))`

const readJson = (file: string) => JSON.parse(readFileSync(file, 'utf8'))
const inputsOf = (set: string) =>
  readdirSync(join(cases, set))
    .filter((name) => !name.endsWith('.json'))
    .map((name) => join(cases, set, name))

async function extract(args: string[], out = scratchFolder()) {
  const home = scratchFolder({ 'peak.cjs': PEAK_PROBE })
  const command = ['-r', join(home, 'peak.cjs'), join(root, 'out/main/cli.js'), 'forms', 'extract', '--out', out]
  const elapsed = await timed(() =>
    run(process.execPath, [...command, ...args], { env: { ...process.env, BOTYARD_HOME: home } }),
  )
  return { out, seconds: elapsed / 1000, megabytes: readJson(join(home, 'kilobytes')) / 1024 }
}

async function score(set: string, out: string) {
  const { stdout } = await run(process.execPath, [join(cases, 'score.mjs'), join(cases, set), out])
  return JSON.parse(stdout.trim().split('\n').at(-1))
}

function reportScores(title: string, scores, targets: Record<string, number>) {
  for (const [figure, atLeast] of Object.entries(targets))
    report({ name: `${title}, ${figure}`, value: scores[figure], atLeast, unit: '' })
}

test('blank forms, and their time', async () => {
  const env = { ...process.env, OMP_THREAD_LIMIT: '1' }
  const native = await timed(async () => {
    for (const file of inputsOf('scan')) await run('tesseract', [file, '-'], { env })
  })
  const [flat, scan] = [await extract(inputsOf('flat')), await extract(inputsOf('scan'))]
  reportScores('flat', await score('flat', flat.out), { f1: 0.85 })
  reportScores('scan', await score('scan', scan.out), { f1: 0.8, label: 0.75, comb_length: 0.8, blank: 0.97 })
  const baseline = { baseline: native / 1000, unit: 's' }
  report({ name: 'scan batch, against native Tesseract', value: scan.seconds, atMost: 1, ...baseline })
  report({ name: 'flat batch, against the same', value: flat.seconds, atMost: 0.3, ...baseline })

  const out = scratchFolder()
  for (const file of inputsOf('filled'))
    await extract([file, '--template', join(scan.out, `${parse(file).name}.json`)], out)
  reportScores('filled by template', await score('filled', out), { text_value: 0.85 })
})

test('filled forms', async () => {
  const { out } = await extract(inputsOf('filled'))
  reportScores('filled', await score('filled', out), { f1: 0.75, text_value: 0.7, tick: 0.95 })

  const squeezed = (text) => String(text).replace(/\s/g, '')
  const doubted = { right: [], wrong: [] }
  for (const { name } of inputsOf('filled').map((file) => parse(file))) {
    const { fields } = readJson(join(out, `${name}.json`))
    for (const { box, value } of readJson(join(cases, 'filled', `${name}.truth.json`))) {
      const [x, y] = [box.x + box.width / 2, box.y + box.height / 2]
      const found = fields.find(({ box }) => x > box.x && x < box.x + box.width && y > box.y && y < box.y + box.height)
      if (!found || !value || value === true) continue
      doubted[squeezed(found.value) === squeezed(value) ? 'right' : 'wrong'].push(found.confidence < DOUBTFUL_BELOW)
    }
  }
  const [value, baseline] = [doubted.wrong, doubted.right].map(
    (flags) => (100 * flags.filter(Boolean).length) / flags.length,
  )
  report({ name: 'Wrong values marked doubtful, against right ones', value, baseline, atLeast: 2, unit: '%' })
})

test('the walkthrough', async () => {
  const [file] = inputsOf('walkthrough')
  const { fields } = readJson(join((await extract([file])).out, `${parse(file).name}.json`))
  const count = (pattern: RegExp) => fields.filter(({ label }) => pattern.test(label)).length
  const found = Math.min(2, count(/date/i)) + [/applicant/i, /general partner/i, /fund/i].filter(count).length
  report({ name: 'walkthrough, wanted fields', value: found, atLeast: 5, unit: '' })
  report({ name: 'walkthrough, all fields', value: fields.length, atMost: 7, unit: '' })
})

async function scansInFiles(pages: number) {
  const [folder, scans] = [scratchFolder(), inputsOf('scan')]
  for (let page = 0; page < pages; page++) copyFileSync(scans[page % scans.length], join(folder, `${page}.jpg`))
  return folder
}

async function flatInOnePdf(pages: number) {
  const document = await PDFDocument.create()
  const sources = await Promise.all(inputsOf('flat').map((file) => PDFDocument.load(readFileSync(file))))
  for (let page = 0; page < pages; page++)
    document.addPage((await document.copyPages(sources[page % sources.length], [0]))[0])
  return scratchFolder({ 'all.pdf': Buffer.from(await document.save()) })
}

test.for([
  ['scans', scansInFiles],
  ['pages of one PDF', flatInOnePdf],
])('peak memory, %s', { timeout: 1_800_000 }, async ([name, make]) => {
  const [few, many] = [await extract([await make(20)]), await extract([await make(200)])]
  expect(readdirSync(many.out).flatMap((file) => readJson(join(many.out, file)).pages)).toHaveLength(200)
  const peak = { value: many.megabytes, unit: 'MB' }
  report({ name: `Peak memory, 200 ${name} against 20`, baseline: few.megabytes, atMost: 1.3, ...peak })
  report({ name: `Peak memory, 200 ${name}`, atMost: 1500, ...peak })
})
