// Says in plain words what a call does. It is a heading for the call, and never what a user approves.
import { forEachChild, parse, type Command, type SyntaxNode } from 'unbash'
import { orUndefined } from '../contract/errors.ts'

const LONGEST_NAME = 60

/** What changes files comes first, so that it is never what a long phrase leaves out. */
const DEEDS: [phrase: string, commands: string][] = [
  ['delete %', 'rm rmdir unlink shred'],
  ['move or rename %', 'mv'],
  ['change %', 'truncate chmod touch patch'],
  ['write %', 'tee'],
  ['copy %', 'cp ln'],
  ['make a folder', 'mkdir'],
  ['pack or unpack files', 'tar zip unzip gzip gunzip'],
  ['install software', 'pip pip3 apt apt-get'],
  ['use the web', 'curl wget browser'],
  ['run a script', 'python python3 node bash sh perl'],
  ['run a command', ''],
  ['search in files', 'grep egrep fgrep rg'],
  ['compare files', 'diff cmp comm'],
  ['read %', 'cat head tail zcat'],
  ['list files', 'ls find tree du stat file'],
  ['go through text', 'awk sed sort uniq cut wc jq tr paste join'],
]
const SILENT = new Set(
  'cd pwd echo printf true false : test [ read export set local declare exit break continue basename dirname date xargs'.split(
    ' ',
  ),
)

function namesOf(paths: unknown[]): string {
  const names = paths.filter((path) => typeof path === 'string')
  const [name = ''] = names
  if (names.length > 1) return `${names.length} files`
  const last = name.replace(/\/+$/, '').split('/').at(-1) ?? ''
  return last === '.'
    ? 'the folder'
    : last === '' || /[*?$`{]/.test(name) || last.length > LONGEST_NAME
      ? 'files'
      : last
}

function deedsOf({ name, args, redirects }: Command): [string, string[]][] {
  const words = [...(name ? [name] : []), ...args].map((word) => (word.type === 'Word' ? word.value : ''))
  // These hand their work to the command that they name.
  const inner = words.findIndex(
    (word, index) =>
      /^-(exec|execdir)$/.test(words[index - 1] ?? '') || (words[0] === 'xargs' && index > 0 && /^[a-z]{2}/.test(word)),
  )
  const [command = ':', ...rest] = words.slice(Math.max(0, inner))
  const operands = inner > 0 ? [] : rest.filter((word) => !/^(-|\d+$)/.test(word))
  const written = redirects.flatMap((one) =>
    one.type === 'Redirect' && /^&?>[>|]?$/.test(one.operator) && !one.target?.value.startsWith('/dev/')
      ? (one.target?.value ?? '')
      : [],
  )
  const known = DEEDS.find(([, commands]) => commands.split(' ').includes(command))?.[0] ?? 'run a command'
  const isEdit = command === 'sed' && rest.some((word) => /^(-\w*i|--in-place)/.test(word))
  const own = words.includes('-delete') ? 'delete %' : isEdit ? 'change %' : known
  const objects = /^(mv|cp|ln)$/.test(command)
    ? operands.slice(0, -1)
    : /^(sed|chmod|find)$/.test(command)
      ? []
      : operands
  const isIdle = SILENT.has(command) || (command === 'cat' && operands.length === 0)
  return [
    ...(isIdle ? [] : [[own, objects] as [string, string[]]]),
    ...(written.length > 0 ? [['write %', written] as [string, string[]]] : []),
  ]
}

function shellPhrase(script: string): string {
  const deeds = new Map<string, string[]>()
  function visit(node: SyntaxNode): void {
    if (node.type === 'Command')
      for (const [deed, names] of deedsOf(node))
        deeds.set(deed, [...(deeds.get(deed) ?? []), ...(names.length > 0 ? names : ['*'])])
    if (node.type === 'Redirected' && node.redirects.some(({ operator }) => operator.includes('>')))
      deeds.set('write %', ['*'])
    forEachChild(node, visit)
  }
  orUndefined(() => visit(parse(script)))
  const phrases = DEEDS.flatMap(([deed]) => {
    const names = [...new Set(deeds.get(deed))]
    return deeds.has(deed)
      ? deed.replace('%', () => (names.some((name) => /[*?$]/.test(name)) ? 'files' : namesOf(names)))
      : []
  })
  const shown = phrases.length > 3 ? [...phrases.slice(0, 2), 'more'] : phrases
  return new Intl.ListFormat('en-GB').format(shown) || 'run a command'
}

/** `given` is the call's arguments as JSON. */
export function phraseOf(tool: string, given: string): string {
  const { command, path, paths, name, bot } =
    orUndefined(() => JSON.parse(given) as Record<string, unknown> | null) ?? {}
  const files = namesOf([path, paths].flat())
  const phrases: Record<string, () => string> = {
    shell: () => shellPhrase(typeof command === 'string' ? command : ''),
    edit_file: () => `change ${files}`,
    edit_workbook: () => `change cells in ${files}`,
    read_document: () => `read ${files}`,
    read_form: () => `read the fields of ${files}`,
    write_document: () => `write ${files}`,
    view_image: () => `look at ${files}`,
    delegate: () => `hand work to ${typeof bot === 'string' ? bot : 'a helper'}`,
    activate_skill: () => `load the skill ${String(name)}`,
    ask_user: () => 'ask you',
    update_plan: () => 'update its plan',
    memory: () => 'use its notes',
    schedule: () => 'work on schedules',
  }
  const phrase = (Object.hasOwn(phrases, tool) && phrases[tool]?.()) || `use the tool ${tool}`
  return phrase.charAt(0).toUpperCase() + phrase.slice(1)
}
