import { cp, realpath } from 'node:fs/promises'
import { basename, dirname, isAbsolute, join, relative, sep } from 'node:path'
import { setValue, sourcesIn } from '../contract/tool-text.ts'
import type { ToolDraft } from '../contract/workbench.ts'
import { ifExists, isWithin, resolveUserPath, stemOf } from '../platform/files.ts'

/**
 * Copies the files that lie beside a tool into `folder`, a new one beside its copy, and points the text at them.
 * Any other file stays where it is, so that the user is still asked before a sandbox gets it.
 */
export async function bringCompanions(source: ToolDraft, folder: string): Promise<{ text: string; notes: string[] }> {
  const base = dirname(source.file)
  const realBase = (await ifExists(realpath(base))) ?? base
  const brought: string[] = []
  const notes: string[] = []
  const sources = sourcesIn(source.text)
  const ownFolder = stemOf(source.file)
  const routeTo = (src: string) => relative(base, resolveUserPath(base, src)).split(sep)
  // A folder named after the tool becomes the new one, unless that could put two files in one place.
  const skipped = sources.every((src) => routeTo(src)[0] === ownFolder && routeTo(src).length > 1) ? 1 : 0

  let { text } = source
  for (const [index, src] of sources.entries()) {
    if (!src || isAbsolute(src) || /^~(?=$|[\\/])/.test(src)) continue
    const named = resolveUserPath(base, src)
    const real = await ifExists(realpath(named))
    if (!real) {
      notes.push(`It copies ${src}, which was not found beside it.`)
      continue
    }
    // The top folder may be all of Downloads, and hidden files are where keys are kept.
    const isCompanion = [routeTo(src), relative(realBase, real).split(sep)].flat().every((part) => /^[^.]/.test(part))
    let place = named
    if (isCompanion && isWithin(realBase, real) && !isWithin(real, folder)) {
      const route = routeTo(src).slice(skipped)
      await cp(real, join(folder, ...route), { recursive: true, verbatimSymlinks: true, force: false })
      place = [basename(folder), ...route].join('/')
      brought.push(src)
    }
    if (place !== src) text = setValue(text, ['files_to_copy', index, 'src'], place)
  }
  if (brought.length > 0) notes.push(`Copied along with it: ${brought.join(', ')}.`)
  return { text, notes }
}
