import { statSync } from 'node:fs'
import { mkdir } from 'node:fs/promises'
import { join, parse } from 'node:path'
import pMap from 'p-map'
import { counted } from '../common/words.ts'
import { BotyardError, InputError, isDiskFull, messageOf, orUndefined } from '../contract/errors.ts'
import { exportExtensions, type ExportFormat, type FormResult, type LeftOut } from '../contract/forms.ts'
import { withoutPrint } from '../forms/common/kinds.ts'
import { exportFiles, exportResults, type DataFormat } from '../forms/export/export.ts'
import { furtherNames, outputNames } from '../forms/export/output-names.ts'
import type { Forms } from '../forms/forms.ts'
import { errorCode } from '../platform/files.ts'
import type { UserFiles } from '../workspace/user-files.ts'
import { report, reportNotice, saveResult } from './output.ts'

export interface Inputs {
  files: string[]
  /** The call names one file, and no folder. */
  isSingle: boolean
  /** Names or files. */
  templates?: string[]
  format: ExportFormat
  out?: string
}

/** Where the results of a batch go. */
export interface Output {
  /** Called as soon as a file is read, with its documents. Resolves to the file that it wrote for each. */
  save?(results: FormResult[], index: number, signal: AbortSignal): Promise<string[]>
  /** Called in the order of the inputs. */
  add?(results: FormResult[]): Promise<void> | void
  finish?(leftOut: LeftOut[]): Promise<void>
}

export async function openOutput(forms: Forms, inputs: Inputs): Promise<Output> {
  const { files, isSingle, templates = [], format, out } = inputs
  const userFiles = forms.workspace.files
  if (out === undefined) {
    if (format === 'pdf')
      throw new InputError('no-output', 'Each document becomes a PDF of its own.', 'Name a folder with --out.')
    if (format === 'xlsx' && process.stdout.isTTY) {
      throw new InputError('no-output', 'A workbook cannot be shown in a terminal.', 'Name a folder with --out.')
    }
    return format === 'json' && !isSingle
      ? jsonList()
      : gathered(format, (results, leftOut) => print(results, format, leftOut))
  }

  await mkdir(out, { recursive: true }).catch((error: unknown) => {
    throw new InputError('bad-output', `${out} cannot be used as a folder: ${messageOf(error)}`, 'Name another.')
  })
  const pathOf = (stem = '') => join(out, stem + exportExtensions[format])
  const templateFiles = await Promise.all(templates.map((one) => forms.templates.locate(one).catch(() => one)))
  const kept = new Set([...files, ...templateFiles].flatMap(identityOf))
  const isFree = (stem: string) => !identityOf(pathOf(stem)).some((identity) => kept.has(identity))
  if (format === 'csv' || format === 'xlsx') {
    const [stem] = outputNames(isSingle ? files : ['forms'], isFree)
    return gathered(format, async (results, leftOut) => {
      for (const { path, bytes } of await exportFiles(results, format, pathOf(stem), leftOut))
        report(`Wrote ${await toFile(userFiles, path, bytes)}\n`)
    })
  }
  const stems = outputNames(files, isFree)
  const further = furtherNames(stems, isFree)
  return {
    async save(results, index, signal) {
      const [file = '', stem = ''] = [files[index], stems[index]]
      const saveOne = async (result: FormResult, place: number) => {
        const bytes = await (format === 'pdf'
          ? forms.fillablePdf(file, result, signal)
          : exportResults([result], format))
        return toFile(userFiles, pathOf(place === 0 ? stem : further(parse(file).name)), bytes)
      }
      return pMap(results, saveOne, { concurrency: 1 })
    },
  }
}

async function print(results: FormResult[], format: DataFormat, leftOut: LeftOut[]): Promise<void> {
  await toStdout(await exportResults(results, format, leftOut))
  const tables = results.flatMap(({ tables = [] }) => tables).length
  if (format !== 'csv' || tables === 0) return
  const remedy = 'Use --out DIR, which writes tables to a second file, or --format xlsx or json.'
  reportNotice('warning', `This CSV holds only the fields, and leaves out ${counted(tables, 'table')}. ${remedy}`)
}

/** Printed piece by piece, so that no result is held. */
function jsonList(): Output {
  let count = 0
  return {
    async add(results) {
      for (const result of results) {
        const text = new TextDecoder().decode(await exportResults([result], 'json'))
        await toStdout(`${count++ === 0 ? '[' : ','}\n${text.trimEnd()}`)
      }
    },
    finish: () => toStdout(count === 0 ? '[]\n' : '\n]\n'),
  }
}

/** A table's columns are known only once every file is read. */
function gathered(format: ExportFormat, write: (results: FormResult[], leftOut: LeftOut[]) => Promise<void>): Output {
  const results: FormResult[] = []
  return {
    add: (some) => void results.push(...(format === 'json' ? some : some.map(withoutPrint))),
    async finish(leftOut) {
      if (results.length > 0) await write(results, leftOut)
    },
  }
}

/** The same under any name, link or letter case. Empty where there is no file. */
function identityOf(path: string): string[] {
  const info = orUndefined(() => statSync(path, { bigint: true }))
  return info ? [`${info.dev}:${info.ino}`] : []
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

async function toFile(userFiles: UserFiles, file: string, bytes: Uint8Array): Promise<string> {
  await saveResult(userFiles, file, bytes).catch((error: unknown) => {
    throw unwritten(file, error)
  })
  return file
}

function unwritten(subject: string, error: unknown): Error {
  if (isDiskFull(error)) return error
  const hint = 'Check that you can write there, and that no other program has the file open.'
  return new BotyardError('write-failed', `${subject} could not be written: ${messageOf(error)}`, hint)
}
