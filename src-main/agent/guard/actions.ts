import { forEachChild, parse, type Command, type ParseError, type SyntaxNode } from 'unbash'
import { commandWords, inputAfter, pipedOutput, programName, wordText } from './words.ts'
import { launchedBy, type Launch } from './wrappers.ts'

export type Action = { type: 'run'; program: string; args: readonly string[] } | { type: 'write'; path: string }

interface Branch {
  node: SyntaxNode
  input: string | undefined
  /** The errors of the script that holds the node. */
  errors: readonly ParseError[]
}
type Step = Branch | Launch

/** Each wrapper and substitution reads its text again, which takes quadratic time in a long chain of them. */
const readingAllowance = (command: string) => 250_000 + 8 * command.length

const substitutions = new Set<SyntaxNode['type']>([
  'CommandExpansion',
  'ProcessSubstitution',
  'ArithmeticExpansion',
  'ArithmeticCommandExpansion',
])

function textLength(step: Step): number {
  if ('node' in step) return substitutions.has(step.node.type) ? step.node.end - step.node.pos : 0
  return 'script' in step ? step.script.length : step.words.reduce((length, word) => length + word.length + 1, 0)
}

const mostOpeners = 3000

/** The parser takes seconds over tens of thousands of unclosed substitutions or heredocs, so it gets the first few. */
function readablePart(script: string): string {
  let count = 0
  for (const opener of script.matchAll(/[$<>]\(|<</g)) {
    if (++count > mostOpeners) return script.slice(0, opener.index + opener[0].length)
  }
  return script
}

/** An unclosed quote swallows the rest of the text, so this is not the command that was meant. */
function isCutShort(command: Command, [error]: readonly ParseError[]): boolean {
  return error !== undefined && command.pos < error.pos && error.pos < command.end
}

function stepsInBranch({ node, input, errors }: Branch): Step[] {
  const steps: Step[] = []
  if (node.type === 'Pipeline') {
    for (const stage of node.commands) {
      steps.push({ node: stage, input, errors })
      input = pipedOutput(stage, input)
    }
    return steps
  }
  if (node.type === 'Script') errors = node.errors ?? []
  if (node.type === 'Redirected') input = inputAfter(node.redirects, input)
  if (node.type === 'Command' && !isCutShort(node, errors)) {
    steps.push({ words: commandWords(node), input: inputAfter(node.redirects, input) })
  }
  forEachChild(node, (child) => steps.push({ node: child, input, errors }))
  return steps
}

function follow(step: Step): { action?: Action; next: Step[] } {
  if ('script' in step) return { next: [{ node: parse(readablePart(step.script)), input: step.input, errors: [] }] }
  if ('words' in step) {
    const [path = '', ...args] = step.words
    const program = programName(path)
    return { action: { type: 'run', program, args }, next: launchedBy(program, args, step.input) }
  }
  const { node } = step
  const next = stepsInBranch(step)
  if (node.type !== 'Redirect' || !node.target || !node.operator.includes('>')) return { next }
  return { action: { type: 'write', path: wordText(node.target) }, next }
}

/** Every program that a command line would run and every file that it would redirect into, in reading order. */
export function* actionsOf(command: string): Generator<Action> {
  let allowance = readingAllowance(command)
  // An explicit stack, because the model decides how deep the tree is.
  const pending: Step[] = [{ script: command }]
  for (let step = pending.pop(); step; step = pending.pop()) {
    const cost = textLength(step)
    if (cost > allowance) continue
    allowance -= cost
    try {
      const { action, next } = follow(step)
      if (action) yield action
      for (const later of next.reverse()) pending.push(later)
    } catch {
      // The parser recurses and can run out of stack. That branch is left to bash, and the others are still read.
    }
  }
}
