import { isUtf8 } from 'node:buffer'
import {
  defineCommand,
  parse,
  type CommandNode,
  type PipelineNode,
  type SimpleCommandNode,
  type WordNode,
} from 'just-bash'
import { printed } from './command.ts'

// just-bash's `read` and `mapfile` take each byte for a character, which turns "é" into "Ã©". They are builtins and
// cannot be replaced, so each one in the syntax tree is followed by a command that decodes what it read.

const DECODE = '.decode'

/** Takes a variable's name, `array` or `text`, and its values. */
export const decodeCommand = defineCommand(DECODE, async ([name = '', kind, ...values], context) => {
  for (const [index, value] of values.entries()) {
    const bytes = Buffer.from(value, 'latin1')
    if (bytes.toString('latin1') !== value || !isUtf8(bytes)) continue
    await context.assignShellVariable?.(name, bytes.toString(), kind === 'array' ? String(index) : undefined)
  }
  return printed()
})

export function decodeAfterReads(node: unknown): void {
  if (typeof node !== 'object' || node === null) return
  for (const child of Object.values(node)) decodeAfterReads(child)
  if (!('type' in node) || node.type !== 'Pipeline') return
  const pipeline = node as PipelineNode
  pipeline.commands = pipeline.commands.map((command) =>
    command.type === 'SimpleCommand' ? decoding(command) : command,
  )
}

const literal = (word: WordNode | null) =>
  word?.parts.map((part) => (part.type === 'Literal' ? part.value : '?')).join('') ?? ''

function decoding(command: SimpleCommandNode): CommandNode {
  const builtin = literal(command.name)
  if (!['read', 'mapfile', 'readarray'].includes(builtin)) return command
  const args = command.args.map(literal)
  const given = args.filter((arg, index) => /^[a-z_]\w*$/i.test(arg) && !/^-\w*[dp]$/.test(args[index - 1] ?? ''))
  const names = given.length > 0 ? given : [builtin === 'read' ? 'REPLY' : 'MAPFILE']
  const isArray = builtin !== 'read' || args.some((arg) => /^-\w*a$/.test(arg))
  const steps = names.map((name) => {
    const values = isArray ? `array "\${${name}[@]}"` : `text "$${name}"`
    return `[[ \${${name}${isArray ? '[*]' : ''}-} != *[\u0080-\u00ff]* ]] || command -p ${DECODE} ${name} ${values};`
  })
  // A last line without a newline is read too, although the status is 1.
  const group = parse(`{ read && { ${steps.join(' ')} } || { ${steps.join(' ')} ! :; }; }`).statements[0]?.pipelines[0]
    ?.commands[0]
  const first = group?.type === 'Group' && group.body[0]?.pipelines[0]
  if (!group || !first) return command
  first.commands = [command]
  return group
}
