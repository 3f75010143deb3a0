import { readdir, readFile, realpath, stat } from 'node:fs/promises'
import { basename, dirname, join, posix, relative, sep } from 'node:path'
import { strToU8 } from 'fflate'
import { parseDocument } from 'yaml'
import { InputError } from '../contract/errors.ts'
import type { ToolDefinition, ToolFile } from '../contract/tool-definition.ts'
import { ifExists, isWithin, readUserText, resolveUserPath } from '../platform/files.ts'
import { textOf, type Entries } from './bot-archive.ts'
import { parseTool } from './yaml-file.ts'

const MAY_HOLD_SECRETS =
  /^(\.env.*|\.git|\.ssh|\.aws|\.netrc|\.npmrc|id_(rsa|dsa|ecdsa|ed25519))$|\.(env|pem|key|p12)$/i

/** A tool apart from any folder, so that it can be stored under any name. */
export interface PortableTool {
  text: string
  definition: ToolDefinition
  /** One for each of `files_to_copy`: a path in `files`, or nothing when the file does not travel with the tool. */
  sources: (string | undefined)[]
  files: Entries
}

/** Takes the files that lie in the tool's own folder. `leaveOut` hears of each other one. */
export async function toolFromDisk(
  { file, definition }: ToolFile,
  count: (bytes: number) => void,
  leaveOut: (path: string) => void,
): Promise<PortableTool> {
  const folder = dirname(file)
  const realFolder = await realpath(folder)
  const files: Entries = new Map()
  const nameOf = (path: string) => relative(folder, path).split(sep).join('/')

  async function take(path: string): Promise<void> {
    const real = await ifExists(realpath(path))
    const isOwn = real && real !== realFolder && isWithin(realFolder, real) && isWithin(folder, path)
    if (!isOwn || [...nameOf(path).split('/'), basename(real)].some((part) => MAY_HOLD_SECRETS.test(part))) {
      return leaveOut(path)
    }
    const info = await stat(real)
    count(info.isFile() ? info.size : 0)
    if (info.isFile()) files.set(nameOf(path), await readFile(real))
    else if (info.isDirectory()) for (const name of await readdir(real)) await take(join(path, name))
  }

  const paths = definition.files_to_copy.map(({ src }) => resolveUserPath(folder, src))
  for (const path of paths) await take(path)
  return portable(await readUserText(file), definition, paths.map(nameOf), files)
}

export function toolFromArchive(name: string, entries: Entries): PortableTool {
  const text = textOf(name, entries.get(name))
  const { definition } = parseTool(text, name, false)
  const sources = definition.files_to_copy.map(({ src }) => posix.normalize(src).replace(/\/$/, ''))
  const beside = [...entries].flatMap(([path, data]) =>
    path.startsWith('tools/') ? [[path.slice(6), data] as const] : [],
  )
  const files = new Map(beside.filter(([path]) => sources.some((source) => isUnder(source, path))))
  return portable(text, definition, sources, files)
}

/** The tool as `STEM.yaml` and `STEM/`. `strangers` says what becomes of a copy whose file does not travel. */
export function layOut(tool: PortableTool, stem: string, name: string, strangers: 'keep' | 'drop'): Entries {
  const document = parseDocument(tool.text)
  if (name !== tool.definition.name) document.set('name', name)
  try {
    for (const [index, source] of [...tool.sources.entries()].reverse()) {
      if (source) document.setIn(['files_to_copy', index, 'src'], `${stem}/${source}`)
      else if (strangers === 'drop') document.deleteIn(['files_to_copy', index])
    }
  } catch {
    const message = `The tool "${name}" lists its files through a YAML alias.`
    throw new InputError('uneditable-file', message, 'Write its aliases (*name) out.')
  }
  const isUnchanged = document.toString() === parseDocument(tool.text).toString()
  const text = isUnchanged ? tool.text : document.toString({ lineWidth: 0, flowCollectionPadding: false })
  const files = [...tool.files].map(([path, data]) => [`${stem}/${path}`, data] as const)
  return new Map([...files, [`${stem}.yaml`, strToU8(text)]])
}

/** Equal for two tools that differ only in their name and where their files lie. */
export function contentOf({ definition, sources, files }: PortableTool) {
  const { name, files_to_copy, ...rest } = definition
  return {
    ...rest,
    copies: files_to_copy.map((copy, index) => ({ ...copy, src: sources[index] ?? copy.src })),
    files: new Map([...files].map(([path, data]) => [path, Buffer.from(data)])),
  }
}

const isUnder = (source: string, path: string) => path === source || path.startsWith(`${source}/`)

/** Drops a folder that holds all of the sources, or each export and import would add another around them. */
function portable(text: string, definition: ToolDefinition, named: string[], files: Entries): PortableTool {
  const sources = named.map((source) => ([...files.keys()].some((path) => isUnder(source, path)) ? source : undefined))
  let shared = sources.find(Boolean)?.replace(/[^/]*$/, '') ?? ''
  while (sources.some((source) => source && !source.startsWith(shared))) shared = shared.replace(/[^/]*\/$/, '')
  return {
    text,
    definition,
    sources: sources.map((source) => source?.slice(shared.length)),
    files: new Map([...files].map(([path, data]) => [path.slice(shared.length), data])),
  }
}
