import { posix } from 'node:path'
import { guardRuleSchema, type GuardRule } from '../../contract/settings.ts'
import { actionsOf, type Action } from './actions.ts'
import { readFindExpression, readOptions, type Options, type OptionSyntax } from './options.ts'
import { guardRules } from './wording.ts'
import { unknownText } from './words.ts'
import { gitSubcommand } from './wrappers.ts'

export interface Refusal {
  rule: GuardRule
  reason: string
  alternative: string
}

/** The first rule that a command line breaks, if any. It only parses, and never throws. */
export function checkCommand(command: string, rulesOff: readonly GuardRule[] = []): Refusal | undefined {
  const rulesOn = guardRuleSchema.options.filter((rule) => !rulesOff.includes(rule))
  for (const action of actionsOf(command)) {
    const rule = rulesOn.find((candidate) => breaks[candidate](action))
    if (rule) return { rule, reason: guardRules[rule].reason, alternative: guardRules[rule].alternative }
  }
  return undefined
}

type Matcher = (action: Action) => boolean

const anyOf =
  (...matchers: Matcher[]): Matcher =>
  (action) =>
    matchers.some((matches) => matches(action))

const running =
  (program: RegExp, test: (args: readonly string[]) => boolean): Matcher =>
  (action) =>
    action.type === 'run' && program.test(action.program) && test(action.args)

const withOptions = (test: (options: Options) => boolean, syntax?: OptionSyntax) => (args: readonly string[]) => {
  const options = readOptions(args, syntax)
  return !options.asksForHelp && test(options)
}

const programWith = (name: RegExp, test: (options: Options) => boolean, syntax?: OptionSyntax) =>
  running(name, withOptions(test, syntax))

const git = (subcommand: string, test: (options: Options) => boolean, syntax?: OptionSyntax) =>
  running(/^git$/, (args) => {
    const [given, ...rest] = gitSubcommand(args)
    return given === subcommand && withOptions((options) => !options.has('-h') && test(options), syntax)(rest)
  })

const find = (test: (primaries: Set<string>) => boolean) =>
  running(/^find$/, (args) => {
    const { primaries } = readFindExpression(args)
    return !['--help', '-help', '--version', '-version'].some((flag) => primaries.has(flag)) && test(primaries)
  })

const storesNothing = /^\/dev\/(null|zero|full|u?random|std(in|out|err)|tty\w*|console|(fd|pts|shm|tcp|udp)(\/.*)?)$/s

function isDevice(path: string): boolean {
  const normal = posix.normalize(path)
  return normal.startsWith('/dev/') && !storesNothing.test(normal)
}

const mayBeDevice = (path: string) => isDevice(path) || path.startsWith(unknownText) || path === '{}'

/** Whether an action breaks each rule. */
export const breaks: Record<GuardRule, Matcher> = {
  'recursive-delete': programWith(/^rm$/, (options) => options.has('-r', '-R', '--recursive')),
  'find-delete': find((primaries) => primaries.has('-delete')),
  'unbounded-find': find((primaries) => !primaries.has('-maxdepth')),
  'recursive-list': programWith(/^(ls|dir|vdir)$/, (options) => options.has('-R', '--recursive'), {
    short: 'I:T:w:',
    long: ['--ignore', '--hide'],
  }),
  'unbounded-tree': programWith(/^tree$/, (options) => !options.has('-L'), { short: 'L:P:I:o:H:T:' }),
  'git-clean': git('clean', (options) => !options.has('-n', '--dry-run'), { short: 'e:', long: ['--exclude'] }),
  'git-reset-hard': git('reset', (options) => options.has('--hard')),
  'device-write': anyOf(
    (action) => action.type === 'write' && isDevice(action.path),
    programWith(/^dd$/, ({ operands }) => operands.some((arg) => arg.startsWith('of=') && isDevice(arg.slice(3)))),
    programWith(/^tee$/, ({ operands }) => operands.some(isDevice)),
    programWith(/^shred$/, ({ operands }) => operands.some(isDevice), { long: ['--random-source'] }),
    programWith(/^cp$/, ({ operands }) => operands.length > 1 && isDevice(operands.at(-1) ?? ''), { short: 't:' }),
  ),
  'format-disk': anyOf(
    programWith(
      /^(mkfs(\..+)?|mke2fs|mkdosfs|mkntfs|mkswap|blkdiscard)$/,
      ({ operands }) => operands.some(mayBeDevice),
      {
        short: 'L:',
      },
    ),
    programWith(
      /^wipefs$/,
      (options) =>
        options.has('-a', '--all', '-o', '--offset') &&
        !options.has('-n', '--no-act') &&
        options.operands.some(mayBeDevice),
    ),
  ),
  'interactive-program': anyOf(
    programWith(
      /^(vi|[gnr]?vim|view|vimdiff|vim\.\w+)$/,
      (options) => !options.has('-h') && !(options.has('-e', '-E') && options.has('-s')) && !options.has('--headless'),
      { short: 'c:u:i:S:t:T:' },
    ),
    running(/^emacs$/, (args) => !args.some((arg) => /^--?(batch|script|help|version)$/.test(arg))),
    programWith(/^(nano|pico|joe|micro|less|more|most|htop|btop)$/, (options) => !options.has('-V')),
    programWith(/^top$/, (options) => !options.has('-b', '--batch-mode', '-h', '-V'), { short: 'd:n:o:p:u:U:' }),
  ),
}
