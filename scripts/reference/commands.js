import { openEngine } from '../../src-main/engine.ts'
import { programWith } from '../../src-main/cli/program.ts'

const INTRODUCTION = `# Commands

In a clone, \`npm start -- ARGS\` runs \`botyard ARGS\`. Results go to standard output and progress to standard error. The exit status is 0 when the work is done, 1 when it failed, and 2 when the call or a file that it names is wrong. A flag is explained where it first appears, and \`--help\` explains it again.`

const sentence = (text) => text.replace(/^./, (first) => first.toUpperCase()).replace(/\.?$/, '.')
const argumentOf = (one) =>
  (one.required ? '$' : '[$]').replace('$', one.name().toUpperCase() + (one.variadic ? '...' : ''))

function meaningOf({ description, argChoices, defaultValue, mandatory }) {
  const choices = argChoices ? ` (${argChoices.join(', ')})` : ''
  const hasDefault = ['string', 'number'].includes(typeof defaultValue)
  return `${sentence(description + choices)}${mandatory ? ' It is required.' : ''}${hasDefault ? ` The default is \`${defaultValue}\`.` : ''}`
}

export async function commandsPage() {
  const engine = openEngine()
  const program = await programWith(() => Promise.resolve(engine))
  const explained = new Set()

  function linesOf(command, path) {
    if (command.commands.length > 0) return command.commands.flatMap((one) => linesOf(one, `${path} ${one.name()}`))
    const options = command.options.filter(({ hidden }) => !hidden)
    const isKnown = ({ flags, description }) =>
      explained.has(flags + description) || (flags === '--json' && explained.has(flags))
    const [known, fresh] = [options.filter(isKnown), options.filter((option) => !isKnown(option))]
    for (const { flags, description } of fresh) explained.add(flags + description).add(flags)
    const usage = [path, ...command.registeredArguments.map(argumentOf)].join(' ')
    const also = known.length > 0 ? ` It takes ${known.map(({ long }) => `\`${long}\``).join(', ')}.` : ''
    const flags = fresh.map((option) => `  - \`${option.flags}\`: ${meaningOf(option)}`)
    return [`- **\`${usage}\`**: ${sentence(command.description())}${also}`, ...flags]
  }

  const lines = program.commands.flatMap((command) => linesOf(command, command.name()))
  await engine.close()
  return `${INTRODUCTION}\n\n${lines.join('\n')}\n`
}
