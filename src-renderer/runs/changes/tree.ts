import { gitFolderOf, isMovedAway } from '../../../src-main/contract/changes.ts'
import type { RunChange } from '../../../src-main/contract/run-history.ts'

/** A folder with more than this starts closed, so that it does not bury the rest. */
const MAX_SHOWN_AT_FIRST = 12

interface Node {
  id: string
  name: string
  /** `git` is one item, and cannot be opened. */
  kind: 'change' | 'folder' | 'git' | 'ignored'
  changes: RunChange[]
  children: Node[]
}

export interface Row extends Node {
  depth: number
  /** Missing for a row with nothing below it. */
  isOpen?: boolean
}

/** Folders first, then files, then `.git` and one line for all that `.gitignore` ignores. A move is listed under its new name. */
export function treeOf(changes: RunChange[], filter: string): Node[] {
  const words = filter.toLowerCase().split(/\s+/).filter(Boolean)
  const matches = ({ path, movedFrom = '' }: RunChange) =>
    words.every((word) => `${movedFrom} ${path}`.toLowerCase().includes(word))
  const gitFolders = new Set(changes.filter(matches).flatMap(({ path }) => gitFolderOf(path) ?? []))
  const shown = changes.filter(
    (change) => !isMovedAway(change) && (matches(change) || gitFolders.has(gitFolderOf(change.path) ?? '')),
  )
  const ignored = shown.filter(({ ignored }) => ignored)
  const nodes = nodesOf(
    shown.filter(({ ignored }) => !ignored),
    '',
    '',
  )
  if (ignored.length === 0) return nodes
  const children = nodesOf(ignored, '', 'ignored:')
  return [...nodes, { id: 'ignored', name: 'Ignored by .gitignore', kind: 'ignored', changes: ignored, children }]
}

function nodesOf(changes: RunChange[], prefix: string, scope: string): Node[] {
  const folders = new Map<string, RunChange[]>()
  const files: Node[] = []
  for (const change of changes) {
    const rest = change.path.slice(prefix.length)
    const [name = ''] = rest.split('/')
    if (name === rest && !gitFolderOf(change.path))
      files.push({ id: `${change.runId}/${change.path}`, name, kind: 'change', changes: [change], children: [] })
    else if (!folders.get(name)?.push(change)) folders.set(name, [change])
  }
  const groups = [...folders].map(([name, changes]): Node => {
    const id = `${scope}${prefix}${name}/`
    if (gitFolderOf(name)) return { id, name, kind: 'git', changes, children: [] }
    const children = nodesOf(changes, `${prefix}${name}/`, scope)
    const [only] = children
    if (children.length === 1 && only?.kind === 'folder') return { ...only, name: `${name}/${only.name}` }
    return { id, name, kind: 'folder', changes, children }
  })
  const isGit = ({ kind }: Node) => kind === 'git'
  return [...groups.filter((node) => !isGit(node)), ...files, ...groups.filter(isGit)]
}

/** `chosen` holds what the user has opened or closed. */
export function rowsOf(nodes: Node[], chosen: Record<string, boolean>, opensAll: boolean, depth = 0): Row[] {
  return nodes.flatMap((node): Row[] => {
    if (node.children.length === 0) return [{ ...node, depth }]
    const isSmall = node.kind === 'folder' && (node.changes.length <= MAX_SHOWN_AT_FIRST || nodes.length === 1)
    const isOpen = chosen[node.id] ?? (opensAll || isSmall)
    return [{ ...node, depth, isOpen }, ...(isOpen ? rowsOf(node.children, chosen, opensAll, depth + 1) : [])]
  })
}

export type ReviewAction = 'apply' | 'discard' | 'undo'

/** The changes that a row's button is for. What "Apply all" leaves out stays out, unless the row is nothing else. */
export function changesFor(action: ReviewAction, { kind, changes }: Row): RunChange[] {
  const inState = (wanted: RunChange['state']) => changes.filter(({ state }) => state === wanted)
  if (action !== 'apply') return inState(action === 'undo' ? 'applied' : 'pending')
  const waiting = inState('pending').length > 0 ? inState('pending') : inState('discarded')
  if (kind === 'change' || kind === 'git') return waiting
  const safe = waiting.filter(({ pointsOutside }) => !pointsOutside)
  const usual = safe.filter(({ leftOut }) => leftOut === undefined)
  return usual.length > 0 ? usual : safe
}
