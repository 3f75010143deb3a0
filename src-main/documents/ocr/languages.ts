import { mkdir, readFile, rm, stat } from 'node:fs/promises'
import { basename, join } from 'node:path'
import { promisify } from 'node:util'
import { gunzip } from 'node:zlib'
import { Piscina } from 'piscina'
import { BotyardError, InputError, messageOf } from '../../contract/errors.ts'
import type { OcrLanguage } from '../../contract/forms.ts'
import { writeFileAtomic } from '../../platform/atomic-write.ts'
import { download, DownloadError, type DownloadOptions } from '../../platform/download.ts'
import { namesIn } from '../../platform/files.ts'
import { packagePath } from '../../platform/package-path.ts'
import { languageName, modelLanguages, offeredLanguages } from './language-names.ts'

const EXTENSION = '.traineddata'
const MAX_LANGUAGE_BYTES = 100e6
const CHECK_TIMEOUT_MS = 60_000
const WHERE_TO_GET = "Use a file from Tesseract's tessdata_fast, such as deu.traineddata."

type AddOptions = Pick<DownloadOptions, 'signal' | 'onProgress'>

/** Tesseract's languages beside English, which is built in and so is not listed. */
export class Languages {
  constructor(
    private readonly folder: string,
    private readonly source: () => Promise<{ url: string; caFile?: string }>,
  ) {}

  async list(): Promise<OcrLanguage[]> {
    const installed = await this.installed()
    return [...new Set([...installed, ...offeredLanguages])]
      .map((code) => ({
        code,
        name: languageName(code),
        installed: installed.includes(code),
        builtIn: modelLanguages.includes(code),
      }))
      .sort((a, b) => a.name.localeCompare(b.name, 'en'))
  }

  /** The data that a read needs. Beside the OCR models, that is only for the languages which they lack. */
  async files(hasModels: boolean): Promise<string[]> {
    return (await this.installed())
      .filter((code) => !hasModels || !modelLanguages.includes(code))
      .map((code) => this.fileOf(code))
  }

  async add(code: string, options: AddOptions = {}): Promise<void> {
    const file = this.fileOf(code)
    const data = await this.download(code, options)
    if (!(await works(data, options.signal))) {
      const hint = 'Try again, and check languages_url under [forms] in config.toml if you have set it.'
      throw new BotyardError('bad-language', `What was downloaded for "${code}" is not usable language data.`, hint)
    }
    await this.keep(file, data)
  }

  /** Takes `CODE.traineddata`, or the same with `.gz`. */
  async addFile(path: string): Promise<void> {
    const name = basename(path)
    const refuse = (fault: string) => new InputError('bad-language', `${name} ${fault}`, WHERE_TO_GET)
    // A browser may have put " (1)" after the code.
    const [, code, packed] = /^(\w+).*\.traineddata(\.gz)?$/i.exec(name) ?? []
    if (!code) throw refuse('is not named like language data.')
    const file = this.fileOf(code.toLowerCase())
    const data = await readData(path, packed !== undefined).catch((error: unknown) => {
      throw refuse(`cannot be read: ${messageOf(error)}`)
    })
    if (!(await works(data))) throw refuse('is not usable language data.')
    await this.keep(file, data)
  }

  async remove(code: string): Promise<void> {
    const file = this.fileOf(code)
    if (!(await this.installed()).includes(code)) {
      throw new InputError('unknown-language', `The language "${code}" has not been added.`, 'Check its code.')
    }
    await rm(file, { force: true })
  }

  private async download(code: string, options: AddOptions): Promise<Uint8Array> {
    const { url, caFile } = await this.source()
    const address = `${url.replace(/\/+$/, '')}/${code}${EXTENSION}`
    try {
      return await download(address, { ...options, caFile, maxBytes: MAX_LANGUAGE_BYTES })
    } catch (error) {
      if (!(error instanceof DownloadError)) throw error
      if (error.status === 404) {
        const hint = "Use Tesseract's code for it, such as deu for German."
        throw new InputError('unknown-language', `There is no language "${code}" at ${url}.`, hint)
      }
      const hint = 'Check the network, or get the file another way and add it from this computer.'
      throw new BotyardError('download-failed', error.message, hint)
    }
  }

  private async installed(): Promise<string[]> {
    const names = await namesIn(this.folder)
    return names.flatMap((name) => /^(?!eng\.)(\w+)\.traineddata$/.exec(name)?.[1] ?? []).sort()
  }

  private fileOf(code: string): string {
    if (code === 'eng') throw new InputError('built-in-language', 'English is built in.', 'It is always used.')
    if (/^\w+$/.test(code)) return join(this.folder, code + EXTENSION)
    throw new InputError('unknown-language', `"${code}" is not a language code.`, 'Use one such as deu for German.')
  }

  private async keep(file: string, data: Uint8Array): Promise<void> {
    await mkdir(this.folder, { recursive: true })
    await writeFileAtomic(file, data)
  }
}

async function readData(path: string, isPacked: boolean): Promise<Uint8Array> {
  if ((await stat(path)).size > MAX_LANGUAGE_BYTES) throw new Error('it is larger than any language')
  const bytes = await readFile(path)
  return isPacked ? promisify(gunzip)(bytes, { maxOutputLength: MAX_LANGUAGE_BYTES }) : bytes
}

/** In a worker of its own, since bad data can crash Tesseract or hang it. */
async function works(data: Uint8Array, stop?: AbortSignal): Promise<boolean> {
  const pool = new Piscina({ filename: packagePath('out', 'main', 'language-worker.js'), minThreads: 0, maxThreads: 1 })
  const signal = AbortSignal.any([AbortSignal.timeout(CHECK_TIMEOUT_MS), ...(stop ? [stop] : [])])
  try {
    return (await pool.run(data, { signal })) as boolean
  } catch (error) {
    stop?.throwIfAborted()
    if (signal.aborted) return false
    throw error
  } finally {
    await pool.destroy()
  }
}
