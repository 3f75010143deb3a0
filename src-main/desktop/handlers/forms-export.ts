import { existsSync } from 'node:fs'
import { basename, dirname, join, parse } from 'node:path'
import { shell, type BrowserWindow } from 'electron'
import { BotyardError, isDiskFull, messageOf } from '../../contract/errors.ts'
import { exportExtensions, type ExportFormat, type FormResult, type LeftOut } from '../../contract/forms.ts'
import { exportFiles, exportResults, type DataFormat } from '../../forms/export/export.ts'
import { outputNames } from '../../forms/export/output-names.ts'
import { writeFileAtomic } from '../../platform/atomic-write.ts'
import { askForPaths, askWhereToSave } from '../file-dialogs.ts'
import type { Handlers } from '../ipc.ts'
import { confirm } from '../questions.ts'
import type { Context } from './context.ts'

const NAMES: Record<ExportFormat, string> = {
  xlsx: 'Excel workbook',
  csv: 'CSV',
  json: 'JSON',
  pdf: 'fillable PDF',
  schema: 'JSON Schema',
}

async function write(path: string, bytes: Uint8Array): Promise<void> {
  await writeFileAtomic(path, bytes).catch((error: unknown) => {
    if (isDiskFull(error)) throw error
    const hint = 'Close it in other programs, or choose another place.'
    throw new BotyardError('not-exported', `${path} could not be written: ${messageOf(error)}`, hint)
  })
}

/** True when none of the files is there, or the user agrees to replace them. */
async function mayReplace(window: BrowserWindow, folder: string, names: string[]): Promise<boolean> {
  const taken = names.filter((name) => existsSync(join(folder, name)))
  const question = {
    message: `Replace ${taken.length === 1 ? 'a file' : `${taken.length} files`} in ${folder}?`,
    detail: [...taken.slice(0, 10), ...(taken.length > 10 ? ['…'] : [])].join('\n'),
    yes: 'Replace',
  }
  return taken.length === 0 || confirm(window, question)
}

/** Nothing when the user cancels. */
async function askForFile(window: BrowserWindow, results: FormResult[], format: ExportFormat) {
  const [name, extension] = [NAMES[format], exportExtensions[format]]
  const stem = results.length === 1 && results[0] ? parse(results[0].source).name : 'forms'
  // The original may well be a PDF of that name.
  return askWhereToSave(window, stem + (format === 'pdf' ? '-fillable' : '') + extension, {
    title: `Export as ${name}`,
    filters: [{ name, extensions: [extension.replace(/.*\./, '')] }],
    properties: ['createDirectory', 'showOverwriteConfirmation'],
  })
}

/** Asks where to. Resolves to the files that were written, and to none when the user cancels. */
export async function exportToFile(
  window: BrowserWindow,
  results: FormResult[],
  format: DataFormat,
  leftOut: LeftOut[],
) {
  const file = await askForFile(window, results, format)
  if (!file) return []
  const files = await exportFiles(results, format, file, leftOut)
  // The dialog has asked only about the first.
  const others = files.slice(1).map(({ path }) => basename(path))
  if (!(await mayReplace(window, dirname(file), others))) return []
  for (const { path, bytes } of files) await write(path, bytes)
  return files.map(({ path }) => path)
}

export function formExportHandlers({ engine }: Context): Handlers<'formExport'> {
  let last: string | undefined

  /** A file for each form, as on the command line. */
  async function toFiles(window: BrowserWindow, ids: string[], results: FormResult[], format: 'json' | 'pdf') {
    const inbox = await engine.inbox()
    const bytesOf = async (result: FormResult, index: number) =>
      format === 'pdf'
        ? (await engine.forms()).fillablePdf(inbox.fileOf(ids[index] ?? ''), result)
        : exportResults([result], format)
    const [only, second] = results
    if (only && !second) {
      const file = await askForFile(window, results, format)
      if (file) await write(file, await bytesOf(only, 0))
      return file ? [file] : []
    }
    const [folder] = await askForPaths(window, {
      title: `Choose a folder for the ${NAMES[format]} files`,
      buttonLabel: 'Export here',
      properties: ['openDirectory', 'createDirectory'],
    })
    if (!folder) return []
    const originals = ids.map((id) => inbox.pathOf(id))
    const isOriginal = new Set(originals)
    const extension = exportExtensions[format]
    const names = outputNames(originals, (stem) => !isOriginal.has(join(folder, stem + extension))).map(
      (stem) => stem + extension,
    )
    if (!(await mayReplace(window, folder, names))) return []
    for (const [index, result] of results.entries())
      await write(join(folder, names[index] ?? ''), await bytesOf(result, index))
    return [folder]
  }

  return {
    async 'formExport.save'({ ids, format }, window) {
      const inbox = await engine.inbox()
      const wanted = new Set(ids)
      const unread = inbox.list().filter(({ id, status }) => wanted.has(id) && status !== 'done')
      const leftOut = unread.map(({ path, problem }) => ({
        source: basename(path),
        reason: problem?.message ?? 'It was not read yet.',
      }))
      for (const { id } of unread) wanted.delete(id)
      const results = await inbox.store.resultsOf([...wanted])
      const paths = await (format === 'json' || format === 'pdf'
        ? toFiles(window, [...wanted], results, format)
        : exportToFile(window, results, format, leftOut))
      last = paths[0] ?? last
      return paths
    },
    'formExport.showLast'() {
      if (last) shell.showItemInFolder(last)
    },
  }
}
