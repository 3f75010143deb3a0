import { parse } from 'node:path'
import { firstFree } from '../../common/names.ts'
import { formExtensions } from '../../contract/forms.ts'

/** As a disk that ignores letter case and the spelling of accents sees it. */
const folded = (name: string) => name.normalize().toUpperCase().toLowerCase()

/** Each file's name without its extension, with a number after it when an earlier file has it or it is not free. */
export function outputNames(files: readonly string[], isFree: (stem: string) => boolean = () => true): string[] {
  const stems = files.map((file) => parse(file).name)
  const own = new Set(stems.map(folded))
  const given = new Set<string>()
  const names = [...stems]
  // "order.docx", which will fail, must not push "order.pdf" to a second name.
  const rank = (index: number) => Number(!formExtensions.includes(parse(files[index] ?? '').ext.toLowerCase()))
  for (const [index, stem] of [...stems.entries()].sort(([a], [b]) => rank(a) - rank(b))) {
    // A number must not take the name of a file that comes later.
    const isTaken = (name: string) =>
      given.has(folded(name)) || (name !== stem && own.has(folded(name))) || !isFree(name)
    const name = firstFree(stem, isTaken)
    given.add(folded(name))
    names[index] = name
  }
  return names
}

/** Names the second and later documents of a file, as `NAME-2`, `NAME-3` and so on, around the `names` of all files. */
export function furtherNames(names: readonly string[], isFree: (stem: string) => boolean): (stem: string) => string {
  const given = new Set(names.map(folded))
  return (stem) => {
    const name = firstFree(stem, (name) => given.has(folded(name)) || !isFree(name))
    given.add(folded(name))
    return name
  }
}
