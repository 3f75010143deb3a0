import { readdir, realpath, stat } from 'node:fs/promises'
import { extname, join, resolve } from 'node:path'
import { formExtensions } from '../contract/forms.ts'

/** Files as they are given, and the forms in and below folders. What cannot be opened is listed, to fail when read. */
export async function findInputs(paths: readonly string[]): Promise<string[]> {
  const found = new Map<string, string>()
  for (const path of paths) {
    const info = await stat(path).catch(() => undefined)
    for (const file of info?.isDirectory() ? await formsIn(path) : [path]) {
      const real = await realpath(file).catch(() => resolve(file))
      if (!found.has(real)) found.set(real, file)
    }
  }
  return [...found.values()]
}

/** Links to folders are not followed, so the walk ends, and stays in the folder. */
async function formsIn(folder: string, order = new Intl.Collator('en', { numeric: true })): Promise<string[]> {
  const entries = await readdir(folder, { withFileTypes: true }).catch(() => undefined)
  if (!entries) return [folder]
  const found: string[][] = []
  for (const entry of entries.sort((a, b) => order.compare(a.name, b.name))) {
    if (entry.name.startsWith('.')) continue
    const path = join(folder, entry.name)
    const isForm = formExtensions.includes(extname(entry.name).toLowerCase())
    if (entry.isDirectory()) found.push(await formsIn(path, order))
    else if (isForm && (entry.isFile() || entry.isSymbolicLink())) found.push([path])
  }
  return found.flat()
}
