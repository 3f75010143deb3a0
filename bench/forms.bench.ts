import { execFileSync } from 'node:child_process'
import { copyFileSync, readdirSync, readFileSync, writeFileSync } from 'node:fs'
import { join, parse } from 'node:path'
import { PDFDocument } from '@cantoo/pdf-lib'
import pMap from 'p-map'
import { expect, test } from 'vitest'
import { root } from '../scripts/setup/shell.js'
import { isDoubtful } from '../src-main/contract/forms.ts'
import { openEngine } from '../src-main/engine.ts'
import { exportResults } from '../src-main/forms/export/export.ts'
import { report, timed } from './figures.ts'
import {
  cases,
  cli,
  extract,
  extractSet,
  inputsOf,
  newFolder,
  readJson,
  resultOf,
  resultPath,
  score,
  secondsOfRapidOcr,
} from './form-cases.ts'

const PAPER = '../cases/paper'
const MAX_MEGABYTES = 1500

/** The figures of version 0.1.0. None may fall by more than `MAY_FALL`. */
const RELEASED = {
  flat: {
    f1: 0.944,
    precision: 0.938,
    recall: 0.952,
    kind: 0.998,
    label: 0.777,
    comb_length: 0.875,
    tick: 0.995,
    blank: 1,
  },
  scan: {
    f1: 0.943,
    precision: 0.934,
    recall: 0.954,
    kind: 0.998,
    label: 0.781,
    comb_length: 0.875,
    tick: 0.995,
    blank: 0.998,
  },
  filled: {
    f1: 0.936,
    precision: 0.933,
    recall: 0.94,
    kind: 0.998,
    label: 0.778,
    comb_length: 0.873,
    text_value: 0.922,
    tick: 0.995,
    blank: 0.995,
  },
}
const MAY_FALL = 0.01

const fieldScores = (set: string, out: string) => score('score.mjs', join(cases, set), out)
const answerScores = (answers: string, out: string) => score('score-answers.mjs', answers, out)
const share = (flags: boolean[]) => flags.filter(Boolean).length / flags.length
const plain = (text) =>
  String(text)
    .normalize('NFD')
    .toLowerCase()
    .replace(/[^\p{L}\p{N}]/gu, '')

function reportScores(title: string, scores, targets: Record<string, object>) {
  for (const [figure, target] of Object.entries(targets))
    report({ name: `${title}, ${figure}`, value: scores[figure], unit: '', ...target })
}

test.for([
  ['real', { read: { atLeast: 0.85 }, sure_wrong: { atMost: 0.04 }, unflagged: { atMost: 0.08 } }],
  ['written', { read: { atLeast: 0.8 }, sure_wrong: { atMost: 0.04 } }],
  ['photo', { read: { atLeast: 0.88 } }],
])('answers: %s', async ([set, targets]) => {
  const { out, megabytes } = await extractSet(set)
  reportScores(set, await answerScores(join(cases, set), out), targets)
  report({ name: `${set}, peak memory`, value: megabytes, atMost: MAX_MEGABYTES, unit: 'MB' })
})

test('answers: unlabelled', async () => {
  const answers = join(root, 'bench', 'unlabelled')
  const labelled = readdirSync(answers).flatMap((name) => /(.*)\.answers\.json$/.exec(name)?.[1] ?? [])
  const { out } = await extract(inputsOf('unlabelled').filter((file) => labelled.includes(parse(file).name)))
  reportScores(`unlabelled (${labelled.length}, model-labelled)`, await answerScores(answers, out), {
    read: {},
    precision: {},
  })
})

test('fields: foreign', async () => {
  const scores = await fieldScores('foreign', (await extractSet('foreign')).out)
  reportScores('foreign', scores, { f1: { atLeast: 0.88 }, text_value: { atLeast: 0.85 } })
})

test.for(Object.keys(RELEASED))('fields: %s', async (set) => {
  const floors = Object.entries(RELEASED[set]).map(([figure, value]) => [
    figure,
    { atLeast: Number((value - MAY_FALL).toFixed(3)) },
  ])
  reportScores(set, await fieldScores(set, (await extractSet(set)).out), Object.fromEntries(floors))
})

test('doubt: typed values', async () => {
  const { out } = await extractSet('filled')
  const squeezed = (text) => String(text).replace(/\s/g, '')
  const doubted = { right: [], wrong: [] }
  for (const file of inputsOf('filled')) {
    const { fields } = resultOf(out, file)
    for (const { box, value } of readJson(join(cases, 'filled', `${parse(file).name}.truth.json`))) {
      const [x, y] = [box.x + box.width / 2, box.y + box.height / 2]
      const found = fields.find(({ box }) => x > box.x && x < box.x + box.width && y > box.y && y < box.y + box.height)
      if (!found || !value || value === true) continue
      doubted[squeezed(found.value) === squeezed(value) ? 'right' : 'wrong'].push(isDoubtful(found))
    }
  }
  report({ name: 'Right typed values marked doubtful', value: 100 * share(doubted.right), atMost: 10, unit: '%' })
  report({ name: 'Wrong typed values marked doubtful', value: 100 * share(doubted.wrong), unit: '%' })
})

/**
 * Each page has its own template, which one command cannot be told. So the pages go through one engine here, as a
 * batch does, and the start of the command line is added. RapidOCR too starts once.
 */
async function filledByTemplates() {
  const [blanks, out] = [(await extractSet('scan')).out, newFolder()]
  const start = await timed(() => execFileSync(process.execPath, [cli, '--version']))
  const reading = await timed(async () => {
    const engine = openEngine(newFolder())
    try {
      const desk = await engine.forms()
      const read = async (file) => {
        const result = await desk.read(file, { template: await desk.templates.read(resultPath(blanks, file)) })
        writeFileSync(resultPath(out, file), await exportResults([result], 'json'))
      }
      await pMap(inputsOf('filled'), read, { concurrency: desk.reader.concurrency })
    } finally {
      await engine.close()
    }
  })
  return { out, seconds: (start + reading) / 1000 }
}

test('time: against RapidOCR', async () => {
  const peer = { baseline: await secondsOfRapidOcr(inputsOf('filled')), unit: 's' }
  // Read again, straight after the peer, since a machine's speed drifts.
  const [alone, templated] = [await extract(inputsOf('filled')), await filledByTemplates()]
  report({ name: "filled, against RapidOCR's plain text", value: alone.seconds, atMost: 0.7, ...peer })
  report({ name: 'filled with templates, against the same', value: templated.seconds, atMost: 0.35, ...peer })
  reportScores('filled with templates', await fieldScores('filled', templated.out), { text_value: { atLeast: 0.85 } })
})

/** For each clean PDF in `real`: scans and photos of that form, and the documents whose answers they hold. */
const COPIES = {
  'fw8ben-1.pdf': {
    'real/fw8ben-handwritten.jpg': 'fw8ben-handwritten',
    [`${PAPER}/w8-photo-mild.jpg`]: 'fw8ben-3',
    [`${PAPER}/w8-photo-tilted.jpg`]: 'fw8ben-4',
  },
  'fw9-1.pdf': { 'real/fw9-scanned.jpg': 'fw9-scanned' },
}

test('templates: from a clean PDF', async () => {
  const fits = []
  for (const [pdf, copies] of Object.entries(COPIES)) {
    const template = resultPath((await extract([join(cases, 'real', pdf)])).out, pdf)
    const { out } = await extract([...Object.keys(copies).map((copy) => join(cases, copy)), '--template', template])
    for (const [copy, truth] of Object.entries(copies)) {
      const values = resultOf(out, copy).fields.map(({ value }) => plain(value))
      const { answers } = readJson(join(cases, 'real', `${truth}.answers.json`))
      fits.push(values.length > 0)
      // By value alone, since a photo's answers have no boxes of their own.
      const value = share(answers.map((answer) => values.includes(plain(answer.value))))
      report({ name: `${parse(copy).base} by the template of ${pdf}, read`, value, unit: '' })
    }
  }
  const value = fits.filter(Boolean).length
  report({ name: "Scans and photos that a clean PDF's template fits", value, atLeast: fits.length, unit: '' })
})

test('paper: the kinds of fault', async () => {
  const expectedFor = (file) => join(cases, PAPER, `${parse(file).name}.expected.json`)
  const names = readdirSync(join(cases, PAPER))
  const files = inputsOf(PAPER).filter((file) => names.includes(parse(expectedFor(file)).base))
  const { out, stderr } = await extract(files)
  for (const file of files) {
    const { fields, warnings = [] } = resultOf(out, file)
    const { name } = parse(file)
    const expected = Object.entries(readJson(expectedFor(file)))
    const checks = expected.map(([label, value]) =>
      fields.some(
        (field) =>
          new RegExp(label, 'i').test(field.label) &&
          // Where the file contradicts itself about a tick, doubt is right too.
          (field.value === value || (typeof value === 'boolean' && isDoubtful(field))),
      ),
    )
    const ticks = (values) => values.filter((value) => typeof value === 'boolean').length
    checks.push(ticks(fields.map(({ value }) => value)) <= ticks(expected.map(([, value]) => value)))
    const said = [...warnings, ...stderr.split('\n').filter((line) => line.includes(parse(file).base))]
    const isExplained = name === 'xfa' && said.some((text) => text.includes('XFA'))
    report({ name: `paper/${name}, right`, value: isExplained ? 1 : share(checks), atLeast: 1, unit: '' })
  }
})

test('the walkthrough', async () => {
  const [file] = inputsOf('walkthrough')
  const { fields } = resultOf((await extract([file])).out, file)
  const count = (pattern: RegExp) => fields.filter(({ label }) => pattern.test(label)).length
  const found = Math.min(2, count(/date/i)) + [/applicant/i, /general partner/i, /fund/i].filter(count).length
  report({ name: 'walkthrough, wanted fields', value: found, atLeast: 5, unit: '' })
  report({ name: 'walkthrough, all fields', value: fields.length, atMost: 7, unit: '' })
})

/** The samples have little text, and so take minutes less than dense scans. The sets above show those pages' peak. */
function scansInFiles(pages: number) {
  const [folder, samples] = [newFolder(), join(root, 'resources', 'samples', 'forms')]
  const scans = readdirSync(samples).filter((name) => name.endsWith('.jpg'))
  for (let page = 0; page < pages; page++)
    copyFileSync(join(samples, scans[page % scans.length]), join(folder, `${page}.jpg`))
  return folder
}

async function flatInOnePdf(pages: number) {
  const document = await PDFDocument.create()
  const sources = await Promise.all(inputsOf('flat').map((file) => PDFDocument.load(readFileSync(file))))
  for (let page = 0; page < pages; page++)
    document.addPage((await document.copyPages(sources[page % sources.length], [0]))[0])
  const file = join(newFolder(), 'all.pdf')
  writeFileSync(file, await document.save())
  return file
}

test.for([
  ['sample scans', scansInFiles],
  ['pages of one PDF', flatInOnePdf],
])('memory: %s', { timeout: 1_800_000 }, async ([name, make]) => {
  const [few, many] = [await extract([await make(20)]), await extract([await make(200)])]
  expect(readdirSync(many.out).flatMap((file) => readJson(join(many.out, file)).pages)).toHaveLength(200)
  const peak = { value: many.megabytes, unit: 'MB' }
  report({ name: `Peak memory, 200 ${name} against 20`, baseline: few.megabytes, atMost: 1.3, ...peak })
  report({ name: `Peak memory, 200 ${name}`, atMost: MAX_MEGABYTES, ...peak })
})
