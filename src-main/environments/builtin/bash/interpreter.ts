// Runs the tree that the parser gives.
import { parse, type Command, type CompoundCommand, type Pipeline, type Redirection, type SyntaxNode } from 'unbash'
import { errorCode } from '../../../platform/files.ts'
import { describeError, Failure, Jump, unsupported } from '../failures.ts'
import { toBytes } from '../lossless-text.ts'
import { globOf } from '../programs/pattern.ts'
import { device, Pipe, type Stream } from '../streams.ts'
import { evaluate } from './arithmetic.ts'
import { assign, declare, DECLARES, settingOf, type Setting } from './assignment.ts'
import { BUILTINS, withArguments } from './builtins.ts'
import { holds } from './conditions.ts'
import { Expansion } from './expansion.ts'
import { launch, locate, runProgram } from './launch.ts'
import { redirect } from './redirection.ts'
import type { Launcher, Shell } from './shell.ts'

export const launcher: Launcher = {
  ...{ launch, locate },
  run: (shell, script) => run(shell, typeof script === 'string' ? parse(script) : script),
}

function run(shell: Shell, node: SyntaxNode): number {
  switch (node.type) {
    case 'Script':
    case 'CompoundList': {
      const [error] = (node.type === 'Script' && node.errors) || []
      if (error) throw new Failure(`syntax error: ${error.message}`)
      return node.commands.reduce((_, statement) => run(shell, statement), 0)
    }
    case 'Statement':
      if (!node.background) return run(shell, node.command)
      shell.inChild((child) => (child.streams.set(0, device()), run(child, node.command)))
      return (shell.status = 0)
    case 'AndOr':
      for (const [index, command] of node.commands.entries()) {
        if (index > 0 && (shell.status === 0) !== (node.operators[index - 1] === '&&')) continue
        if (index < node.commands.length - 1) tested(shell, command)
        else run(shell, command)
      }
      return shell.status
    case 'Pipeline':
      return pipeline(shell, node)
    case 'Command':
      return ended(shell, [expanding(shell, (expansion) => simple(shell, expansion, node))])
    case 'Redirected':
      return expanding(
        shell,
        (expansion) =>
          redirected(shell, expansion, node.redirects, () => run(shell, node.command)) ?? ended(shell, [1]),
      )
    case 'Function':
      shell.functions.set(node.name.value, node.body)
      return (shell.status = 0)
    case 'Subshell':
      return ended(shell, [shell.inChild((child) => run(child, node.body))])
    case 'TestCommand':
      return ended(shell, [expanding(shell, (expansion) => Number(!holds(shell, expansion, node.expression)))])
    case 'ArithmeticCommand':
      return ended(shell, [failing(shell, () => Number(!new Expansion(shell).number(node.body))) ?? 1])
    case 'BraceGroup':
      return run(shell, node.body)
    case 'If':
    case 'Case':
    case 'While':
    case 'For':
    case 'ArithmeticFor':
      return (shell.status = expanding(shell, (expansion) => control(shell, expansion, node)))
    default:
      throw unsupported(node.type.toLowerCase())
  }
}

function control(shell: Shell, expansion: Expansion, node: CompoundCommand): number {
  if (node.type === 'If') {
    const body = [node, ...node.elif].find(({ clause }) => tested(shell, clause) === 0)?.then ?? node.else
    return body ? run(shell, body) : 0
  }
  if (node.type === 'While')
    return loop(shell, () => (tested(shell, node.clause) === 0) === (node.kind === 'while'), node.body)
  if (node.type === 'For') {
    const words = node.wordlist?.flatMap((word) => expansion.fields(word)) ?? shell.args.slice(1)
    return loop(
      shell,
      (round) => round < words.length && (assign(shell, { name: node.name.value, value: words[round] }), true),
      node.body,
    )
  }
  if (node.type === 'ArithmeticFor') {
    const valueOf = (part: typeof node.test) =>
      !part || evaluate(shell, part, (word) => expansion.document(word).replaceAll('"', '')) !== 0n
    return loop(shell, (round) => (valueOf(round === 0 ? node.initialize : node.update), valueOf(node.test)), node.body)
  }
  if (node.type !== 'Case') throw unsupported(node.type)
  const word = expansion.text(node.word)
  let [status, fallsThrough] = [0, false]
  for (const { pattern, body, terminator = ';;' } of node.items) {
    if (
      !fallsThrough &&
      !pattern.some((one) => globOf(expansion.glob(one), shell.options.has('nocasematch')).test(word))
    )
      continue
    ;[status, fallsThrough] = [run(shell, body), terminator === ';&']
    if (terminator === ';;') break
  }
  return status
}

function loop(shell: Shell, goesOn: (round: number) => boolean, body: SyntaxNode): number {
  let status = 0
  shell.loops++
  try {
    for (let round = 0; ; round++) {
      try {
        if (!goesOn(round)) return status
        status = run(shell, body)
      } catch (error) {
        if (!(error instanceof Jump) || error.kind === 'exit' || error.kind === 'return' || --error.count > 0)
          throw error
        status = 0
        if (error.kind === 'break') return status
      }
    }
  } finally {
    shell.loops--
  }
}

function tested<Result>(shell: Shell, node: SyntaxNode | (() => Result)): Result | number {
  const { isTested } = shell
  shell.isTested = true
  try {
    return typeof node === 'function' ? node() : run(shell, node)
  } finally {
    shell.isTested = isTested
  }
}

function ended(shell: Shell, statuses: number[]): number {
  shell.variables.setList('PIPESTATUS', statuses.map(String))
  shell.status = (shell.options.has('pipefail') ? statuses.findLast(Boolean) : statuses.at(-1)) ?? 0
  if (shell.loops === 0) shell.checkpoint?.()
  if (shell.status !== 0 && shell.options.has('errexit') && !shell.isTested) throw new Jump('exit', shell.status)
  return shell.status
}

function pipeline(shell: Shell, { commands, operators, prefixes }: Pipeline): number {
  if (prefixes.some(({ type }) => type === 'Time')) throw unsupported('time')
  function stages(): number {
    if (commands.length === 1 && commands[0]) return run(shell, commands[0])
    let input: Stream | undefined
    const statuses = commands.map((command, index) =>
      shell.inChild((child) => {
        if (input) child.streams.set(0, input)
        input = new Pipe()
        for (const number of { '|': [1], '|&': [1, 2], last: [] }[operators[index] ?? 'last'])
          child.streams.set(number, input)
        return run(child, command)
      }),
    )
    return ended(shell, statuses)
  }
  return prefixes.length % 2 === 0 ? stages() : (shell.status = Number(!tested(shell, stages)))
}

function expanding(shell: Shell, action: (expansion: Expansion) => number): number {
  const expansion = new Expansion(shell)
  try {
    return action(expansion)
  } finally {
    for (const step of expansion.afterwards) step()
  }
}

/** Nothing when it fails, and the script goes on. */
function failing(shell: Shell, action: () => number): number | undefined {
  try {
    return action()
  } catch (error) {
    // An unset variable ends the script all the same.
    if (error instanceof Failure ? error.status === 127 : !errorCode(error)) throw error
    shell.warn(describeError(error))
    return undefined
  }
}

/** Nothing when a redirection fails. Without an action, they last. */
function redirected(
  shell: Shell,
  expansion: Expansion,
  nodes: readonly Redirection[],
  action?: () => number,
): number | undefined {
  const [replaced, opened] = [new Map<number, Stream | undefined>(), new Set<Stream>()]
  try {
    const isReady = nodes.every(
      (node) =>
        failing(shell, () => (redirect(shell, expansion, node, replaced, action ? opened : shell.opened), 0)) === 0,
    )
    return isReady ? (action?.() ?? 0) : undefined
  } finally {
    for (const [number, stream] of action ? replaced : []) {
      if (stream) shell.streams.set(number, stream)
      else shell.streams.delete(number)
    }
    for (const stream of opened) stream.close()
  }
}

function simple(shell: Shell, expansion: Expansion, node: Command): number {
  const { variables } = shell
  shell.substituted = undefined
  const args = [...(node.name ? [node.name] : []), ...node.args].flatMap<string | Setting>((word) =>
    word.type === 'Word' ? expansion.fields(word) : settingOf(expansion, word),
  )
  const words = args.map((arg) => (typeof arg === 'string' ? arg : `${arg.name}=${arg.value ?? ''}`))
  const assignments = node.prefix.filter((one) => one.type === 'Assignment')
  const [name, ...rest] = words
  if (name && shell.options.has('xtrace')) shell.streams.get(2)?.write(toBytes(`+ ${words.join(' ')}\n`))
  if (name === undefined || (name === 'exec' && rest.length === 0)) {
    // Its reader would run now, before anything is written.
    if (name && node.redirects.some((one) => one.type !== 'HereDoc' && one.target?.text.startsWith('>(')))
      throw unsupported('exec with >(…)')
    for (const assignment of assignments) assign(shell, settingOf(expansion, assignment))
    return redirected(shell, expansion, node.redirects, name ? undefined : () => shell.substituted ?? 0) ?? 1
  }

  function command(): number {
    const { checkpoint } = shell
    const hidden = new Map(assignments.map(({ name }) => [name, variables.find(name)]))
    const body = shell.functions.get(name ?? '')
    const frame = new Map(body ? [['FUNCNAME', variables.swap('FUNCNAME')]] : [])
    try {
      if (body ?? hidden.size > 0) shell.checkpoint = undefined
      for (const setting of assignments) {
        const expanded = settingOf(expansion, setting)
        variables.swap(setting.name, {
          kind: 'text',
          values: new Map(variables.find(setting.name)?.values),
          isExported: true,
        })
        assign(shell, expanded)
      }
      if (!body) return builtIn(shell, words, args)
      variables.frames.push(frame)
      variables.setList('FUNCNAME', words.slice(0, 1))
      return withArguments(shell, rest, () => run(shell, body))
    } finally {
      if (variables.frames.at(-1) === frame) variables.frames.pop()
      for (const [name, variable] of [...frame, ...hidden]) variables.swap(name, variable)
      variables.set('_', words.at(-1) ?? '')
      shell.checkpoint = checkpoint
    }
  }
  return redirected(shell, expansion, node.redirects, command) ?? 1
}

function builtIn(shell: Shell, words: string[], args: (string | Setting)[]): number {
  const [name = '', ...rest] = words
  if (name === 'command' && !rest[0]?.startsWith('-')) return rest.length > 0 ? builtIn(shell, rest, args.slice(1)) : 0
  if (name === 'exec') throw new Jump('exit', launch(shell, rest))
  const program = DECLARES.test(name) ? () => declare(shell, name, args.slice(1)) : BUILTINS.get(name)
  return program ? runProgram(shell, program, words) : launch(shell, words)
}
