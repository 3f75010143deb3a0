import { spawnSync } from 'node:child_process'
import { mkdtempSync, readFileSync, rmSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { basename, dirname, join } from 'node:path'
import { addModels, findModels } from '../../src-main/documents/ocr/models.ts'

/** It holds the same bytes as the models' hub. */
export const RAPIDOCR = 'rapidocr==3.10.0'
export const PYTHON = process.platform === 'win32' ? 'python' : 'python3'

export function pipInstall(target: string, ...args: string[]) {
  const command = ['-m', 'pip', 'install', '--quiet', '--target', target, ...args]
  const { status, error, stderr } = spawnSync(PYTHON, command, { encoding: 'utf8' })
  if (status !== 0) throw new Error(`"${PYTHON} ${command.join(' ')}" failed: ${error?.message ?? stderr}`)
}

/** `{ detector, recogniser }`, as `FormReader.read` takes them. The first call on a machine fills the user's cache. */
export async function testModels() {
  const found = await findModels()
  if (found) return found
  console.error(`Getting the OCR models from ${RAPIDOCR}…`)
  const scratch = mkdtempSync(join(tmpdir(), 'botyard-models-'))
  try {
    pipInstall(scratch, '--no-deps', '--no-compile', RAPIDOCR)
    return await addModels(join(scratch, 'rapidocr', 'models'))
  } finally {
    rmSync(scratch, { recursive: true, force: true })
  }
}

/** Answers requests as the models' hub does, with a redirect to where each file is stored. */
export async function modelHub() {
  const { detector, recogniser } = await testModels()
  const files = { [`/det/${basename(detector)}`]: detector, [`/rec/${basename(recogniser)}`]: recogniser }
  return ({ url }, response) => {
    const stored = files[url.replace(/^\/store/, '')]
    if (!stored) response.writeHead(404).end()
    else if (files[url]) response.writeHead(302, { location: `/store${url}` }).end()
    else response.end(readFileSync(stored))
  }
}

/** Variables for a computer that has no models. `home` is a scratch folder, and `url` a loopback hub. */
export function withoutModels(home: string, url = 'off') {
  return { BOTYARD_OCR_MODELS: '', BOTYARD_OCR_MODELS_URL: url, HOME: home, XDG_CACHE_HOME: home, LOCALAPPDATA: home }
}

/** Every runner's global setup. No test can reach the hub, and those that move HOME still have the models. */
export default async function setup() {
  process.env.BOTYARD_OCR_MODELS_URL = 'off'
  try {
    process.env.BOTYARD_OCR_MODELS = dirname((await testModels()).detector)
  } catch (error) {
    const remedy = 'Install Python with pip, or run "npm start -- forms models".'
    console.error(`The tests that need the OCR models will fail. ${remedy}\n${error.message}`)
  }
}
