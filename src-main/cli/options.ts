import { InvalidArgumentError, Option, type Command } from 'commander'
import { checked } from '../common/schema-check.ts'
import { sandboxNote } from '../common/words.ts'
import { flatRequestSchema, requestFrom, type FlatRequest, type RunRequest } from '../contract/run-request.ts'
import {
  accessSchema,
  installNetworkSchema,
  networkSchema,
  sandboxChoiceSchema,
  type Copy,
} from '../contract/settings.ts'

export const jsonOption = () => new Option('--json', 'print the result as JSON')
export function sandboxOption(): Option {
  const kinds = sandboxChoiceSchema.options.map((kind) => kind + sandboxNote(kind))
  return new Option('--sandbox <kind>', `where commands run: ${kinds.join(', ')} or an extension's`)
}
export const accessOption = () =>
  new Option('--access <level>', 'what the bot can do to the folder').choices(accessSchema.options)
export const broadFolderOption = () =>
  new Option('--allow-broad-folder', 'confirm a folder as broad as / or your home folder')
export const imageOption = () => new Option('--image <image>', 'a local image that has bash and coreutils')
export const networkOption = () =>
  new Option('--network <mode>', 'the network during the run; web is public sites only').choices(networkSchema.options)
export const allowHostOption = () =>
  new Option('--allow-host <host[:port]>', 'a host that the bot may contact (repeatable)').argParser(repeated(String))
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
function parseCopy(text: string): Copy {
  const split = text.lastIndexOf(':/')
  if (split < 1)
    throw new InvalidArgumentError('Write SRC:DEST, where DEST starts with a slash, as in notes.txt:/data/.')
  return { src: text.slice(0, split), dest: text.slice(split + 1) }
}

export type JsonFlag = { json?: boolean }

/** `usage` is the name with its arguments, as in `show <id>`. */
export const subcommand = (parent: Command, usage: string, description: string) =>
  parent.command(usage).description(description)

export const jsonCommand = (parent: Command, usage: string, description: string) =>
  subcommand(parent, usage, description).addOption(jsonOption())

export type RunFlags = Omit<FlatRequest, 'task' | 'tools' | 'allowHosts' | 'timeoutSeconds'> & {
  tool?: string[]
  allowHost?: string[]
  timeout?: number
}

export function requestFromFlags(task: string, { tool, allowHost, timeout, ...rest }: RunFlags): RunRequest {
  return requestFrom(
    checked(flatRequestSchema, { ...rest, task, tools: tool, allowHosts: allowHost, timeoutSeconds: timeout }),
  )
}

const BOTS =
  'a file, a bot of yours, or reading, writing, organising, summarising, spreadsheet, form-reader, log-analysis, browsing, coding, boss or assistant'
const SECRETS_IN = 'let the model read the keys in this file of the folder (repeatable)'

/** All that describes one run, which a batch takes for each of its items. */
export function withRunOptions(command: Command, folder: Option): Command {
  return command
    .requiredOption('--bot <name|file>', BOTS)
    .option('--model <provider/name>', "default: the bot's, then the config's")
    .addOption(folder)
    .addOption(accessOption())
    .option('--allow-secrets-in <file>', SECRETS_IN, repeated(String))
    .option('--copy <src:dest>', 'copy a file or folder into the sandbox (repeatable)', repeated(parseCopy))
    .option('--log <file>', 'copy a log file to /var/log in the sandbox')
    .option('--tool <name|file>', 'add a tool (repeatable)', repeated(String))
    .addOption(sandboxOption())
    .addOption(imageOption())
    .addOption(networkOption())
    .addOption(allowHostOption())
    .addOption(installNetworkOption())
    .option('--max-iterations <n>', 'the most replies that the model may give', wholeNumber)
    .option('--timeout <seconds>', 'the time limit, installing aside', positiveNumber)
    .option('--max-tokens <n>', 'the most tokens, read and written', wholeNumber)
    .option('--max-cost <usd>', 'the most that the model may cost, in US dollars', positiveNumber)
    .addOption(broadFolderOption())
    .option('--ask-before-commands', 'wait for a y on standard input before each command')
}
