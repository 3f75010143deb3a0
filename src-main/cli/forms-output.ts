import { statSync } from 'node:fs'
import { mkdir } from 'node:fs/promises'
import { join } from 'node:path'
import { BotyardError, InputError, isDiskFull, messageOf } from '../contract/errors.ts'
import { exportExtensions, type ExportFormat, type FormResult } from '../contract/forms.ts'
import { counted } from '../contract/words.ts'
import type { FormDesk } from '../wiring/form-desk.ts'
import { errorCode } from '../platform/files.ts'
import { report, saveResult } from './output.ts'
import { reportNotice } from './progress.ts'

export interface Batch {
  files: string[]
  /** The call names one file, and no folder. */
  isSingle: boolean
  templateFile?: string
  format: ExportFormat
  out?: string
}

/** Where the results of a batch go. */
export interface Output {
  /** Called as soon as a file is read. Resolves to the file that it wrote. */
  save?(result: FormResult, index: number): Promise<string>
  /** Called in the order of the inputs. */
  add?(result: FormResult): Promise<void> | void
  finish?(): Promise<void>
}

export async function openOutput(desk: FormDesk, batch: Batch): Promise<Output> {
  const { files, isSingle, format, out } = batch
  if (out === undefined) {
    if (format === 'xlsx' && process.stdout.isTTY) {
      throw new InputError('no-output', 'A workbook cannot be shown in a terminal.', 'Name a folder with --out.')
    }
    return format === 'json' && !isSingle ? jsonList(desk) : gathered(format, (results) => print(desk, results, format))
  }

  await mkdir(out, { recursive: true }).catch((error: unknown) => {
    throw new InputError('bad-output', `${out} cannot be used as a folder: ${messageOf(error)}`, 'Name another.')
  })
  const pathOf = (stem = '') => join(out, stem + exportExtensions[format])
  const kept = new Set([...files, ...(batch.templateFile ? [batch.templateFile] : [])].flatMap(identityOf))
  const isFree = (stem: string) => !identityOf(pathOf(stem)).some((identity) => kept.has(identity))
  if (format === 'json' || format === 'schema') {
    const stems = desk.outputNames(files, isFree)
    return { save: async (result, index) => toFile(desk, pathOf(stems[index]), await desk.export([result], format)) }
  }
  const [stem] = desk.outputNames(isSingle ? files : ['forms'], isFree)
  return gathered(format, async (results) => {
    for (const { path, bytes } of await desk.exportFiles(results, format, pathOf(stem)))
      report(`Wrote ${await toFile(desk, path, bytes)}\n`)
  })
}

async function print(desk: FormDesk, results: FormResult[], format: ExportFormat): Promise<void> {
  await toStdout(await desk.export(results, format))
  const tables = results.flatMap(({ tables = [] }) => tables).length
  if (format !== 'csv' || tables === 0) return
  const remedy = 'Use --out DIR, which writes tables to a second file, or --format xlsx or json.'
  reportNotice('warning', `This CSV holds only the fields, and leaves out ${counted(tables, 'table')}. ${remedy}`)
}

/** Printed piece by piece, so that no result is held. */
function jsonList(desk: FormDesk): Output {
  let count = 0
  return {
    async add(result) {
      const text = new TextDecoder().decode(await desk.export([result], 'json'))
      await toStdout(`${count++ === 0 ? '[' : ','}\n${text.trimEnd()}`)
    },
    finish: () => toStdout(count === 0 ? '[]\n' : '\n]\n'),
  }
}

/** A table's columns are known only once every file is read. */
function gathered(format: ExportFormat, write: (results: FormResult[]) => Promise<void>): Output {
  const results: FormResult[] = []
  return {
    add: (result) => void results.push(format === 'json' ? result : { ...result, pages: [] }),
    async finish() {
      if (results.length > 0) await write(results)
    },
  }
}

/** The same under any name, link or letter case. Empty where there is no file. */
function identityOf(path: string): string[] {
  try {
    const { dev, ino } = statSync(path, { bigint: true })
    return [`${dev}:${ino}`]
  } catch {
    return []
  }
}

function toStdout(data: string | Uint8Array): Promise<void> {
  return new Promise((resolve, reject) =>
    process.stdout.write(data, (error) => {
      // A reader that leaves early, such as `head`, has what it wanted.
      if (error && errorCode(process.stdout.errored ?? error) !== 'EPIPE') reject(unwritten('The result', error))
      else resolve()
    }),
  )
}

async function toFile(desk: FormDesk, file: string, bytes: Uint8Array): Promise<string> {
  await saveResult(desk.files, file, bytes).catch((error: unknown) => {
    throw unwritten(file, error)
  })
  return file
}

function unwritten(subject: string, error: unknown): Error {
  if (isDiskFull(error)) return error
  const hint = 'Check that you can write there, and that no other program has the file open.'
  return new BotyardError('write-failed', `${subject} could not be written: ${messageOf(error)}`, hint)
}
