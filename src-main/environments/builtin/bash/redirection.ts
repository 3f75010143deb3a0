import type { Redirection } from 'unbash'
import { Failure, unsupported } from '../failures.ts'
import { toBytes } from '../lossless-text.ts'
import { Pipe, type Stream } from '../streams.ts'
import type { Expansion } from './expansion.ts'
import type { Shell } from './shell.ts'

/** Notes in `replaced` what each descriptor was, and adds the files that it opens to `opened`. */
export function redirect(
  shell: Shell,
  expansion: Expansion,
  node: Redirection,
  replaced: Map<number, Stream | undefined>,
  opened: Set<Stream>,
): void {
  const { operator, descriptor } = node
  if (descriptor?.type === 'FileDescriptorVariable') throw unsupported(`{${descriptor.name}}${operator}`)
  const numbers = descriptor
    ? [descriptor.value]
    : operator.startsWith('<')
      ? [0]
      : operator.startsWith('&')
        ? [1, 2]
        : [1]

  function streamOf(): Stream | undefined {
    if (node.type === 'HereDoc') {
      const text = operator === '<<-' ? node.body.text.replace(/^\t+/gm, '') : node.body.text
      return new Pipe(toBytes(node.delimiter?.quoted ? text : expansion.document(text)))
    }
    if (node.type === 'HereString') return new Pipe(toBytes(`${node.target ? expansion.text(node.target) : ''}\n`))
    const [name, extra] = node.target ? expansion.fields(node.target) : []
    if (name === undefined || extra !== undefined) throw new Failure(`${node.target?.text}: ambiguous redirect`, 1)
    if (operator.endsWith('&')) {
      if (!/^(\d+|-)$/.test(name)) throw unsupported(`${operator}${name}`)
      return name === '-' ? undefined : shell.stream(Number(name))
    }
    return shell.open(
      name,
      operator === '<' ? 'read' : operator === '<>' ? 'update' : operator.endsWith('>>') ? 'append' : 'replace',
      opened,
    )
  }

  const stream = streamOf()
  for (const number of numbers) {
    if (!replaced.has(number)) replaced.set(number, shell.streams.get(number))
    if (stream) shell.streams.set(number, stream)
    else shell.streams.delete(number)
  }
}
