import { existsSync } from 'node:fs'
import { basename, dirname, join, parse } from 'node:path'
import { dialog, shell, type BrowserWindow } from 'electron'
import { BotyardError, isDiskFull, messageOf } from '../../contract/errors.ts'
import { exportExtensions, type ExportFormat, type FormResult } from '../../contract/forms.ts'
import type { Engine } from '../../engine.ts'
import { writeFileAtomic } from '../../platform/atomic-write.ts'
import type { Context } from '../context.ts'
import type { Handlers } from '../ipc.ts'
import { confirm } from '../questions.ts'

const NAMES: Record<ExportFormat, string> = { xlsx: 'Excel workbook', csv: 'CSV', json: 'JSON', schema: 'JSON Schema' }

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

/** Asks where to. Resolves to the files that were written, and to none when the user cancels. */
export async function exportToFile(engine: Engine, window: BrowserWindow, results: FormResult[], format: ExportFormat) {
  const [name, extension] = [NAMES[format], exportExtensions[format]]
  const stem = results.length === 1 && results[0] ? parse(results[0].source).name : 'forms'
  const { canceled, filePath } = await dialog.showSaveDialog(window, {
    title: `Export as ${name}`,
    defaultPath: stem + extension,
    filters: [{ name, extensions: [extension.replace(/.*\./, '')] }],
    properties: ['createDirectory', 'showOverwriteConfirmation'],
  })
  if (canceled) return []
  const files = await (await engine.forms()).exportFiles(results, format, filePath)
  // The dialog has asked only about the first.
  const others = files.slice(1).map(({ path }) => basename(path))
  if (!(await mayReplace(window, dirname(filePath), others))) return []
  for (const { path, bytes } of files) await write(path, bytes)
  return files.map(({ path }) => path)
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
    if (canceled || !folder) return []
    const desk = await engine.forms()
    const names = desk.outputNames(originals).map((name) => `${name}.json`)
    if (!(await mayReplace(window, folder, names))) return []
    for (const [index, name] of names.entries())
      await write(join(folder, name), await desk.export(results.slice(index, index + 1), 'json'))
    return [folder]
  }

  return {
    async 'formExport.save'({ ids, format }, window) {
      const inbox = await engine.inbox()
      const results = ids.map((id) => inbox.readingOf(id).result)
      const originals = ids.map((id) => inbox.pathOf(id))
      const isFileEach = format === 'json' && ids.length > 1
      const paths = await (isFileEach
        ? toFolder(window, results, originals)
        : exportToFile(engine, window, results, format))
      last = paths[0] ?? last
      return paths
    },
    'formExport.showLast'() {
      if (last) shell.showItemInFolder(last)
    },
  }
}
