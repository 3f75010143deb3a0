import { existsSync } from 'node:fs'
import { join, parse } from 'node:path'
import { dialog, shell, type BrowserWindow } from 'electron'
import { BotyardError, isDiskFull, messageOf } from '../../contract/errors.ts'
import { exportExtensions, type ExportFormat, type FormResult } from '../../contract/forms.ts'
import type { Engine } from '../../engine.ts'
import { writeFileAtomic } from '../../platform/atomic-write.ts'
import type { Context } from '../context.ts'
import type { Handlers } from '../ipc.ts'
import { confirm } from '../questions.ts'

const NAMES: Record<ExportFormat, string> = { xlsx: 'Excel workbook', csv: 'CSV', json: 'JSON', schema: 'JSON Schema' }

async function write(engine: Engine, path: string, results: FormResult[], format: ExportFormat): Promise<void> {
  const bytes = await (await engine.forms()).export(results, format)
  await writeFileAtomic(path, bytes).catch((error: unknown) => {
    if (isDiskFull(error)) throw error
    const hint = 'Close it in other programs, or choose another place.'
    throw new BotyardError('not-exported', `${path} could not be written: ${messageOf(error)}`, hint)
  })
}

/** Asks where to. Resolves to nothing when the user cancels. */
export async function exportToFile(engine: Engine, window: BrowserWindow, results: FormResult[], format: ExportFormat) {
  const [name, extension] = [NAMES[format], exportExtensions[format]]
  const stem = results.length === 1 && results[0] ? parse(results[0].source).name : 'forms'
  const { canceled, filePath } = await dialog.showSaveDialog(window, {
    title: `Export as ${name}`,
    defaultPath: stem + extension,
    filters: [{ name, extensions: [extension.replace(/.*\./, '')] }],
    properties: ['createDirectory', 'showOverwriteConfirmation'],
  })
  if (canceled) return undefined
  await write(engine, filePath, results, format)
  return filePath
}

export function formExportHandlers({ engine }: Context): Handlers<'formExport'> {
  let last: string | undefined

  /** A JSON file for each form, as on the command line. */
  async function toFolder(window: BrowserWindow, results: FormResult[], originals: string[]) {
    const { canceled, filePaths } = await dialog.showOpenDialog(window, {
      title: 'Choose a folder for the JSON files',
      buttonLabel: 'Export here',
      properties: ['openDirectory', 'createDirectory'],
    })
    const [folder] = filePaths
    if (canceled || !folder) return undefined
    const names = (await engine.forms()).outputNames(originals).map((name) => `${name}.json`)
    const taken = names.filter((name) => existsSync(join(folder, name)))
    const question = {
      message: `Replace ${taken.length === 1 ? 'a file' : `${taken.length} files`} in ${folder}?`,
      detail: [...taken.slice(0, 10), ...(taken.length > 10 ? ['…'] : [])].join('\n'),
      yes: 'Replace',
    }
    if (taken.length > 0 && !(await confirm(window, question))) return undefined
    for (const [index, name] of names.entries())
      await write(engine, join(folder, name), results.slice(index, index + 1), 'json')
    return folder
  }

  return {
    async 'formExport.save'({ ids, format }, window) {
      const inbox = await engine.inbox()
      const results = ids.map((id) => inbox.readingOf(id).result)
      const originals = ids.map((id) => inbox.pathOf(id))
      const isFileEach = format === 'json' && ids.length > 1
      const path = await (isFileEach
        ? toFolder(window, results, originals)
        : exportToFile(engine, window, results, format))
      last = path ?? last
      return path
    },
    'formExport.showLast'() {
      if (last) shell.showItemInFolder(last)
    },
  }
}
