import { mkdir, readFile, stat } from 'node:fs/promises'
import { join, resolve } from 'node:path'
import envPaths from 'env-paths'
import { BotyardError, InputError, messageOf, toProblem, type Problem } from '../../contract/errors.ts'
import type { ModelDownload } from '../../contract/forms.ts'
import { writeFileAtomic } from '../../platform/atomic-write.ts'
import { download } from '../../platform/download.ts'
import { packagePath } from '../../platform/package-path.ts'
import type { ModelFiles } from './pp-ocr.ts'

/** PP-OCRv6 small, as RapidAI publishes it. `path` is the folder on the hub. */
const DETECTOR = {
  name: 'PP-OCRv6_det_small.onnx',
  path: 'det',
  bytes: 9_929_594,
  sha256: '090f04abcd9d9a7498bc4ebf677e4cb9bdce1fe4197ddb7e529f1ef44e1ff94f',
}
const RECOGNISER = {
  name: 'PP-OCRv6_rec_small.onnx',
  path: 'rec',
  bytes: 21_234_383,
  sha256: '6f327246b50388f3c176ae304bd95767ea6dc0c9ae92153ef8cbe210b3c14884',
}
const MODELS = [DETECTOR, RECOGNISER]
type Published = typeof DETECTOR

/** How long after a failed download the reads go on without trying again. */
const RETRY_MS = 10 * 60_000
const FROM_A_FOLDER = `"botyard forms models --from FOLDER" on a folder that holds ${DETECTOR.name} and ${RECOGNISER.name}`

export interface ModelSource {
  /** The hub's address, or `off`. */
  url: string
  caFile?: string
}

// These outlive an engine, since the library opens one for each file.
const checks = new Map<string, { stamp: string; isIntact: Promise<boolean> }>()
const failures = new Map<string, { until: number; error: unknown }>()

/** One for the user, whichever workspace is open. */
const cacheFolder = () => join(envPaths('botyard', { suffix: '' }).cache, 'ocr-models')

/** The models that are on this computer. Rejects when `BOTYARD_OCR_MODELS` names a folder without them. */
export async function findModels(): Promise<ModelFiles | undefined> {
  const named = process.env.BOTYARD_OCR_MODELS
  if (named) {
    const fault = await faultIn(resolve(named))
    if (!fault) return pathsIn(resolve(named))
    const hint = `Set it to a folder that holds ${DETECTOR.name} and ${RECOGNISER.name}, or unset it to download them.`
    throw new InputError('ocr-models-wrong', `BOTYARD_OCR_MODELS is set, but ${fault}.`, hint)
  }
  // Only the packaged app has the first.
  for (const folder of [packagePath('ocr-models'), cacheFolder()]) if (!(await faultIn(folder))) return pathsIn(folder)
  return undefined
}

/** Copies the models from a folder into the cache. */
export async function addModels(folder: string): Promise<ModelFiles> {
  const fault = await faultIn(resolve(folder))
  if (fault)
    throw new InputError('ocr-models-wrong', `The OCR models were not added: ${fault}.`, `Run ${FROM_A_FOLDER}.`)
  for (const model of MODELS) await keep(model, await readFile(join(folder, model.name)))
  return pathsIn(cacheFolder())
}

/** What stands in the way of the models before any download has been tried. */
export const NOT_DOWNLOADED: Problem = {
  code: 'ocr-models-missing',
  message: 'The OCR models are not on this computer.',
  hint: `Run "botyard forms models" to download them, or ${FROM_A_FOLDER}.`,
}

/** Finds the models, or downloads them once for all the reads that wait. */
export class OcrModels {
  /** Told with nothing when a download has ended. */
  onProgress?: (download?: ModelDownload) => void
  progress?: ModelDownload
  private getting?: Promise<ModelFiles>

  constructor(
    private readonly source: () => Promise<ModelSource>,
    private readonly closing?: AbortSignal,
  ) {}

  /** Rejects with a `BotyardError` that says why they cannot be had. */
  get(): Promise<ModelFiles> {
    return (this.getting ??= findModels()
      .then((found) => found ?? this.downloadUnlessFailing())
      .finally(() => (this.getting = undefined)))
  }

  readonly add = addModels

  private async downloadUnlessFailing(): Promise<ModelFiles> {
    const source = await this.source()
    if (source.url === 'off') {
      const message = 'The OCR models are not on this computer, and their download is turned off.'
      throw new BotyardError(NOT_DOWNLOADED.code, message, `Run ${FROM_A_FOLDER}.`)
    }
    const key = JSON.stringify([source, cacheFolder()])
    const failure = failures.get(key)
    if (failure && Date.now() < failure.until) throw failure.error
    try {
      await this.download(source)
      return pathsIn(cacheFolder())
    } catch (error) {
      if (!this.closing?.aborted) failures.set(key, { until: Date.now() + RETRY_MS, error })
      throw error
    } finally {
      this.report(undefined)
    }
  }

  private async download({ url, caFile }: ModelSource): Promise<void> {
    const total = DETECTOR.bytes + RECOGNISER.bytes
    const refuse = (reason: string) => {
      const hint = `Check the network and the proxy, restart Botyard and read the form again. With no network, run ${FROM_A_FOLDER}.`
      return new BotyardError('download-failed', `The OCR models are missing. ${reason}`, hint)
    }
    let before = 0
    this.report({ done: 0, total })
    for (const model of MODELS) {
      if (await faultOf(model, cacheFolder())) {
        const address = `${url.replace(/\/+$/, '')}/${model.path}/${model.name}`
        const onProgress = (done: number) => this.report({ done: before + done, total })
        const options = { maxBytes: model.bytes, caFile, signal: this.closing, onProgress }
        const data = await download(address, options).catch((error: unknown) => {
          throw refuse(messageOf(error))
        })
        if (!(await matches(model, data))) throw refuse(`What came from ${address} has the wrong SHA-256.`)
        await keep(model, data)
      }
      before += model.bytes
    }
  }

  private report(download?: ModelDownload): void {
    const percent = (state?: ModelDownload) => state && Math.floor((100 * state.done) / state.total)
    if (percent(download) === percent(this.progress)) return
    this.progress = download
    this.onProgress?.(download)
  }
}

function pathsIn(folder: string): ModelFiles {
  return { detector: join(folder, DETECTOR.name), recogniser: join(folder, RECOGNISER.name) }
}

async function keep(model: Published, data: Uint8Array): Promise<void> {
  const folder = cacheFolder()
  try {
    await mkdir(folder, { recursive: true })
    await writeFileAtomic(join(folder, model.name), data)
  } catch (error) {
    // Windows does not replace a file that another process has just saved and opened.
    if (!(await faultOf(model, folder))) return
    const { message, hint = 'Make that folder writable, or name another in BOTYARD_OCR_MODELS.' } = toProblem(error)
    throw new BotyardError('ocr-models-not-saved', `The OCR models cannot be saved in ${folder}: ${message}`, hint)
  }
}

async function faultIn(folder: string): Promise<string | undefined> {
  if (!(await stat(folder).catch(() => undefined))?.isDirectory()) return `there is no folder at ${folder}`
  return (await Promise.all(MODELS.map((model) => faultOf(model, folder)))).find(Boolean)
}

/** A file is hashed once, and again when it has changed. */
async function faultOf(model: Published, folder: string): Promise<string | undefined> {
  const file = join(folder, model.name)
  const info = await stat(file).catch(() => undefined)
  if (!info) return `${folder} has no ${model.name}`
  if (info.size !== model.bytes) return `${file} has ${info.size} bytes, and should have ${model.bytes}`
  const stamp = `${info.mtimeMs} ${info.ctimeMs}`
  let check = checks.get(file)
  if (check?.stamp !== stamp) {
    check = { stamp, isIntact: readFile(file).then((data) => matches(model, data)) }
    checks.set(file, check)
  }
  try {
    return (await check.isIntact) ? undefined : `${file} is damaged`
  } catch (error) {
    checks.delete(file)
    return `${file} cannot be read (${messageOf(error)})`
  }
}

async function matches({ sha256 }: Published, data: Buffer): Promise<boolean> {
  return Buffer.from(await crypto.subtle.digest('SHA-256', data as Buffer<ArrayBuffer>)).toString('hex') === sha256
}
