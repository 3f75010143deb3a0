import { InvalidArgumentError, Option } from 'commander'
import { accessSchema, installNetworkSchema, sandboxChoiceSchema, type Copy } from '../contract/settings.ts'

export const jsonOption = () => new Option('--json', 'print the result as JSON')
export function sandboxOption(): Option {
  const kinds = sandboxChoiceSchema.options.map((kind) => (kind === 'local' ? 'local (no sandbox)' : kind))
  return new Option('--sandbox <kind>', `where commands run: ${kinds.join(', ')} or an extension's`)
}
export const accessOption = () =>
  new Option('--access <level>', 'what the bot can do to the folder').choices(accessSchema.options)
export const broadFolderOption = () =>
  new Option('--allow-broad-folder', 'confirm a folder as broad as / or your home folder')
export const imageOption = () => new Option('--image <image>', 'a local image that has bash and coreutils')
export const installNetworkOption = () =>
  new Option('--install-network <mode>', 'the network while tools install').choices(installNetworkSchema.options)

export function positiveNumber(text: string): number {
  if (!(Number(text) > 0)) throw new InvalidArgumentError('Give a number above 0.')
  return Number(text)
}

export function wholeNumber(text: string): number {
  if (!Number.isInteger(positiveNumber(text))) throw new InvalidArgumentError('Give a whole number.')
  return Number(text)
}

export function repeated<Value>(parse: (text: string) => Value) {
  return (text: string, earlier: Value[] = []) => [...earlier, parse(text)]
}

/** `DEST` starts with a slash, so `SRC` may hold colons, as `C:\Scans` does. */
export function parseCopy(text: string): Copy {
  const split = text.lastIndexOf(':/')
  if (split < 1)
    throw new InvalidArgumentError('Write SRC:DEST, where DEST starts with a slash, as in notes.txt:/data/.')
  return { src: text.slice(0, split), dest: text.slice(split + 1) }
}
