import type { Command, CommandArgument, CommandNode, HereDoc, Redirection, WordPart } from 'unbash'

/** Stands for text that is known only at run time. It is itself an expansion, so it survives being parsed again. */
export const unknownText = '${_}'

function partText(part: WordPart): string {
  switch (part.type) {
    case 'Literal':
    case 'Glob':
    case 'SingleQuoted':
    case 'AnsiCQuoted':
      return part.value
    case 'DoubleQuoted':
    case 'LocaleString':
      return part.parts.map(partText).join('')
    case 'BraceExpansion':
    case 'ExtendedGlob':
      return part.text
    default:
      return unknownText
  }
}

/** What a program receives for this word, with the quoting removed. */
export function wordText(word: CommandArgument): string {
  if (word.type === 'Word') return word.parts?.map(partText).join('') ?? word.value
  return word.value.type === 'Word' ? `${word.name}=${wordText(word.value)}` : word.text
}

export const commandWords = ({ name, args }: Command): string[] => (name ? [name, ...args].map(wordText) : [])

export const programName = (path: string): string => path.slice(path.lastIndexOf('/') + 1)

function hereDocText({ body, delimiter, operator }: HereDoc): string {
  const text =
    body.parts?.map(partText).join('') ?? (delimiter?.quoted ? body.text : body.text.replace(/\\([$`\\])/g, '$1'))
  return operator === '<<-' ? text.replace(/^\t+/gm, '') : text
}

/** The text on standard input once these redirections apply, where the command line spells it out. */
export function inputAfter(redirects: readonly Redirection[], inherited: string | undefined): string | undefined {
  const last = redirects.findLast(
    ({ operator, descriptor }) =>
      operator.startsWith('<') && (!descriptor || (descriptor.type === 'FileDescriptor' && descriptor.value === 0)),
  )
  if (!last) return inherited
  if (last.type === 'HereDoc') return hereDocText(last)
  return last.type === 'HereString' && last.target ? wordText(last.target) : undefined
}

const withLineBreaks = (text: string) => text.replaceAll('\\n', '\n')

function printfOutput([format = '', ...values]: string[]): string {
  let used = 0
  const firstPass = withLineBreaks(format).replace(/%[sb]/g, () => values[used++] ?? '')
  return used === 0 ? firstPass : [firstPass, ...values.slice(used)].join('\n')
}

/** What one stage of a pipeline hands to the next, for the few programs that only repeat their text. */
export function pipedOutput(stage: CommandNode, input: string | undefined): string | undefined {
  if (stage.type !== 'Command') return undefined
  const [path = '', ...args] = commandWords(stage)
  switch (programName(path)) {
    case 'echo': {
      const firstWord = args.findIndex((arg) => !/^-[neE]+$/.test(arg))
      const text = args.slice(firstWord).join(' ')
      return args.slice(0, firstWord).some((flags) => flags.includes('e')) ? withLineBreaks(text) : text
    }
    case 'printf':
      return printfOutput(args[0] === '--' ? args.slice(1) : args)
    case 'cat':
      return args.every((arg) => arg === '-') ? inputAfter(stage.redirects, input) : undefined
    case 'tee':
      return inputAfter(stage.redirects, input)
    default:
      return undefined
  }
}
