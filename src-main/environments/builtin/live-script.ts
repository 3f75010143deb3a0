import { parse, type CommandNode, type ScriptNode, type SimpleCommandNode, type StatementNode } from 'just-bash'
import { TERMINAL } from './sandbox-fs.ts'

// just-bash returns a script's output when the script ends, the two streams apart, and no state if it ends early.
// These additions to the syntax tree send each command's output on at once, and report the state between commands.

/** A command of ours that reports the state it is called in, and ends with the status that it is given. */
export const CHECKPOINT = '.checkpoint'

/** In a substitution it leaves `$?`, `$_` and PIPESTATUS alone. */
const checkpoint = `"/dev/null$({ command -p ${CHECKPOINT}; } 2>/dev/null)"`
const redirectionsOf = (text: string) =>
  (parse(`: ${text}`).statements[0]?.pipelines[0]?.commands[0] as SimpleCommandNode).redirections
const report = redirectionsOf(`209>>${checkpoint}`)
const showBoth = redirectionsOf(`>>${TERMINAL} 2>&1`)
const showErrors = redirectionsOf(`2>>${TERMINAL}`)
/** It passes `$?` on, and the `&&` keeps that from ending a script under `set -e`. */
const afterChange = parse(`command -p ${CHECKPOINT} $? 2>/dev/null && : 2>/dev/null`).statements
const ending = parse(`exit $? 209>>${checkpoint}`).statements

interface Position {
  /** Its output goes to the terminal. */
  isShown: boolean
  /** It changes the shell's own state, and is not repeated so often that reports would slow it. */
  isReported: boolean
}

export function makeLive(script: ScriptNode, source: string): ScriptNode {
  // After `exec >file`, only the interpreter knows where output goes.
  visit(script.statements, { isShown: !/(^|[\s;&|({])exec\s+(\d*|&)[<>]/.test(source), isReported: true })
  return { ...script, statements: [...script.statements, ...ending] }
}

function visit(statements: StatementNode[], position: Position): void {
  for (const { commands, pipeStderr } of statements.flatMap(({ pipelines }) => pipelines)) {
    for (const [index, command] of commands.entries()) {
      if (command.type === 'FunctionDef') continue
      const isLast = index === commands.length - 1
      const isShown = position.isShown && isLast
      const isReported = position.isReported && commands.length === 1
      if (command.type === 'SimpleCommand') {
        if (!command.name) continue
        // `A=1 command` would be reported with A still set.
        if (isReported && command.assignments.length === 0) command.redirections.unshift(...report)
        if (isShown) command.redirections.unshift(...showBoth)
        else if (position.isShown && !pipeStderr?.[index]) command.redirections.unshift(...showErrors)
      } else {
        const isGroup = command.type === 'Group' || command.type === 'If' || command.type === 'Case'
        const inner = { isShown: isShown && command.redirections.every(isInput), isReported: isReported && isGroup }
        for (const body of bodiesOf(command)) visit(body, inner)
      }
    }
  }
  const withReport = (each: StatementNode) => (changesState(each) ? [each, ...afterChange] : each)
  if (position.isReported) statements.splice(0, Infinity, ...statements.flatMap(withReport))
}

/** What follows may be an assignment or a test, which can fail or hang and carries no report. */
function changesState({ pipelines }: StatementNode): boolean {
  const [command, ...others] = pipelines.at(-1)?.commands ?? []
  const name = command?.type === 'SimpleCommand' && others.length === 0 ? command.name?.parts[0] : undefined
  return name?.type === 'Literal' && ['cd', 'export', 'unset', 'source', '.'].includes(name.value)
}

const isInput = ({ operator }: { operator: string }) => !operator.includes('>')

function bodiesOf(command: Exclude<CommandNode, { type: 'SimpleCommand' | 'FunctionDef' }>): StatementNode[][] {
  switch (command.type) {
    case 'If':
      return [...command.clauses.flatMap(({ condition, body }) => [condition, body]), command.elseBody ?? []]
    case 'Case':
      return command.items.map(({ body }) => body)
    case 'While':
    case 'Until':
      return [command.condition, command.body]
    case 'ArithmeticCommand':
    case 'ConditionalCommand':
      return []
    default:
      return [command.body]
  }
}
