// What bash does with a word apart from its parameters: braces, and the names of files.
import type { WordPart } from 'unbash'
import { orUndefined } from '../../../contract/errors.ts'
import { Failure, unsupported } from '../failures.ts'
import { toBytes } from '../lossless-text.ts'
import { globOf } from '../programs/pattern.ts'
import type { Shell } from './shell.ts'

/** A string is unquoted text as it was typed. */
export type Token = string | WordPart

const MAX_RANGE = 1_000_000

function rangeOf(text: string): string[] | undefined {
  const [, from, to = '', step] =
    /^(-?\d+)\.\.(-?\d+)(?:\.\.-?(\d+))?$/.exec(text) ?? /^([a-z])\.\.([a-z])(?:\.\.-?(\d+))?$/i.exec(text) ?? []
  if (!from) return undefined
  const isNumber = /\d/.test(from)
  const [first = 0, last = 0] = [from, to].map((end) => (isNumber ? Number(end) : end.charCodeAt(0)))
  const width = [from, to].some((end) => /^-?0\d/.test(end)) ? Math.max(from.length, to.length) : 0
  const stride = (Number(step) || 1) * (last < first ? -1 : 1)
  const length = Math.floor((last - first) / stride) + 1
  if (length > MAX_RANGE || (width > 0 && Math.min(first, last) < 0)) throw unsupported(`{${text}}`)
  return Array.from({ length }, (_, index) => first + index * stride).map((one) =>
    isNumber ? String(one).padStart(width, '0') : String.fromCharCode(one),
  )
}

/** Each string in `tokens` is one character, or an escape. */
export function expandBraces(tokens: Token[]): Token[][] {
  for (let start = tokens.indexOf('{'); start >= 0; start = tokens.indexOf('{', start + 1)) {
    const choices: Token[][] = [[]]
    let [end, depth] = [start + 1, 0]
    for (let token; (token = tokens[end]) && (token !== '}' || depth > 0); end++) {
      depth += Number(token === '{') - Number(token === '}')
      if (token === ',' && depth === 0) choices.push([])
      else choices.at(-1)?.push(token)
    }
    const inside = choices[0]?.map((token) => (typeof token === 'string' ? token : '"')).join('') ?? ''
    const all = choices.length > 1 ? choices.flatMap(expandBraces) : rangeOf(inside)?.map((text) => [text])
    if (end === tokens.length || !all) continue
    const rests = expandBraces(tokens.slice(end + 1))
    return all.flatMap((choice) => rests.map((rest) => [...tokens.slice(0, start), ...choice, ...rest]))
  }
  return [tokens]
}

export const isGlob = (glob: string) => /[*?]|\[.+\]/s.test(glob.replace(/\\./gs, '_'))

/** The names that fit, or else `text`. In `glob`, what was quoted has backslashes. */
export function expandGlob({ tree, options, directory }: Shell, glob: string, text: string): string[] {
  if (options.has('noglob') || !isGlob(glob)) return [text]
  const look = (path: string, lastLink: 'follow' | 'keep') =>
    orUndefined(() => tree.find(path.startsWith('/') ? path : `${directory}/${path}`, lastLink))
  const namesIn = (path: string, showsHidden: boolean) => {
    const folder = look(path, 'follow')
    const entries = folder?.stats.isDirectory() ? folder.volume.list(folder) : []
    return entries.filter(({ name }) => showsHidden || options.has('dotglob') || !name.startsWith('.'))
  }
  const foldersFrom = (path: string): string[] => [
    path,
    ...namesIn(path, false).flatMap((entry) => (entry.isDirectory() ? foldersFrom(`${path}${entry.name}/`) : [])),
  ]
  const parts = glob.split('/')
  let paths = ['']
  for (const [index, part] of parts.entries()) {
    const slash = index < parts.length - 1 ? '/' : ''
    if (part === '**' && options.has('globstar')) {
      const below = paths.flatMap(foldersFrom)
      paths = slash
        ? below
        : [...paths, ...below.flatMap((path) => namesIn(path, false).map(({ name }) => path + name))]
    } else if (isGlob(part)) {
      const pattern = globOf(part, options.has('nocaseglob'))
      paths = paths.flatMap((path) =>
        namesIn(path, /^\\?\./.test(part)).flatMap(({ name }) => (pattern.test(name) ? path + name + slash : [])),
      )
    } else paths = paths.map((path) => path + part.replace(/\\(.)/gs, '$1') + slash)
  }
  // Such a name comes back from the host with this sign in it, and nothing is found by that.
  if (paths.some((path) => /\ufffd[^/]*$/.test(path) && !look(path, 'keep')))
    throw unsupported('A file name that is not UTF-8')
  const found = paths.filter((path) =>
    path.endsWith('/') ? look(path, 'follow')?.stats.isDirectory() : path && look(path, 'keep'),
  )
  if (found.length === 0 && options.has('failglob')) throw new Failure(`no match: ${text}`, 1)
  return found.length > 0 || options.has('nullglob') ? found.sort((a, b) => toBytes(a).compare(toBytes(b))) : [text]
}
