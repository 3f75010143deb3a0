import { execFile } from 'node:child_process'
import {
  existsSync,
  mkdirSync,
  mkdtempSync,
  readdirSync,
  readFileSync,
  renameSync,
  rmSync,
  writeFileSync,
} from 'node:fs'
import { homedir, tmpdir } from 'node:os'
import { dirname, join, parse, resolve } from 'node:path'
import { promisify } from 'node:util'
import { afterAll } from 'vitest'
import { pipInstall, PYTHON, RAPIDOCR, testModels } from '../e2e/support/ocr-models.ts'
import { root } from '../scripts/setup/shell.js'
import { timed } from './figures.ts'

const run = promisify(execFile)
export const PEAK_PROBE = `process.on('exit', () => require('node:worker_threads').isMainThread &&
  require('node:fs').writeFileSync(__dirname + '/kilobytes', String(process.resourceUsage().maxRSS)))`

export const cases = resolve(root, process.env.BOTYARD_FORM_CASES ?? '../shared/forms')
export const cli = join(root, 'out', 'main', 'cli.js')

// Results outlive a test, since several use them.
const scratch = mkdtempSync(join(tmpdir(), 'botyard-bench-'))
afterAll(() => rmSync(scratch, { recursive: true }))
export const newFolder = () => mkdtempSync(join(scratch, 'f-'))

export const readJson = (file: string) => JSON.parse(readFileSync(file, 'utf8'))
export const resultPath = (out: string, input: string) => join(out, `${parse(input).name}.json`)

/** With no fields when the file was refused. */
export const resultOf = (out: string, input: string) =>
  existsSync(resultPath(out, input)) ? readJson(resultPath(out, input)) : { fields: [] }

export const inputsOf = (set: string) =>
  readdirSync(join(cases, set))
    .filter((name) => !name.endsWith('.json'))
    .map((name) => join(cases, set, name))

/** One run of `forms extract`. A file that fails has no result, which the scorers count as nothing read. */
export async function extract(args: string[]) {
  // Without the models, the figures would be Tesseract's.
  await testModels()
  const [home, out] = [newFolder(), newFolder()]
  writeFileSync(join(home, 'peak.cjs'), PEAK_PROBE)
  const command = ['-r', join(home, 'peak.cjs'), cli, 'forms', 'extract', '--out', out, ...args]
  let stderr = ''
  const elapsed = await timed(async () => {
    const env = { ...process.env, BOTYARD_HOME: home }
    const ended = await run(process.execPath, command, { env }).catch((error) => {
      if (error.code !== 1) throw error
      return error
    })
    stderr = ended.stderr
  })
  return { out, stderr, seconds: elapsed / 1000, megabytes: readJson(join(home, 'kilobytes')) / 1024 }
}

const sets = new Map()

/** Each set is read once. */
export function extractSet(set: string) {
  if (!sets.has(set)) sets.set(set, extract(inputsOf(set)))
  return sets.get(set)
}

/** `scorer` is one of the scripts that come with the cases. */
export async function score(scorer: string, truths: string, out: string) {
  const { stdout } = await run(process.execPath, [join(cases, scorer), truths, out])
  return JSON.parse(stdout.trim().split('\n').at(-1))
}

const PLAIN_TEXT = `
import os, sys, rapidocr
detector, recogniser, *pages = sys.argv[1:]
turner = os.path.join(os.path.dirname(rapidocr.__file__), 'models', 'ch_ppocr_mobile_v2.0_cls_mobile.onnx')
ocr = rapidocr.RapidOCR(params={'Det.model_path': detector, 'Rec.model_path': recogniser, 'Cls.model_path': turner})
for page in pages:
    assert ocr(page).txts, 'no text on ' + page
`

/** How long one RapidOCR process, with its defaults and every core, takes for the plain text of these pages. */
export async function secondsOfRapidOcr(pages: string[]) {
  const { detector, recogniser } = await testModels()
  const env = { ...process.env, PYTHONPATH: await installRapidOcr(), ORT_DISABLE_TELEMETRY: '1' }
  return (await timed(() => run(PYTHON, ['-c', PLAIN_TEXT, detector, recogniser, ...pages], { env }))) / 1000
}

async function installRapidOcr() {
  const { stdout: python } = await run(PYTHON, ['-c', 'import sys; print(sys.implementation.cache_tag)'])
  const cache = process.env.XDG_CACHE_HOME || join(homedir(), '.cache')
  const folder = join(cache, 'botyard-dev', `${RAPIDOCR.replace('==', '-')}-${python.trim()}`)
  if (existsSync(folder)) return folder
  mkdirSync(dirname(folder), { recursive: true })
  const partial = mkdtempSync(`${folder}.partial-`)
  try {
    pipInstall(partial, RAPIDOCR, 'onnxruntime')
    renameSync(partial, folder)
  } finally {
    rmSync(partial, { recursive: true, force: true })
  }
  return folder
}
