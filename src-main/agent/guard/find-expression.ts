const runsCommand = /^-(exec|execdir|ok|okdir)$/
const takesValue = new RegExp(
  '^-(i?(l?name|path|wholename|regex)|regextype|x?type|fstype|m(ax|in)depth|[acm](min|time)|[ac]?newer|newer..|' +
    'size|perm|user|group|[ug]id|inum|links|samefile|used|context|printf|fprint[0f]?|fls|files0-from|D)$',
)

/** find's own tests and actions, kept apart from their values and from the commands that it runs. */
export function readFindExpression(args: readonly string[]): { primaries: Set<string>; commands: string[][] } {
  const primaries = new Set<string>()
  const commands: string[][] = []
  const endsCommand = (at: number) => args[at] === ';' || (args[at] === '+' && args[at - 1] === '{}')

  for (let at = 0; at < args.length; at++) {
    const arg = args[at] ?? ''
    primaries.add(arg)
    if (runsCommand.test(arg)) {
      const start = at + 1
      while (at < args.length && !endsCommand(at)) at++
      commands.push(args.slice(start, at))
    } else if (takesValue.test(arg)) {
      at += arg === '-fprintf' ? 2 : 1
    }
  }
  return { primaries, commands }
}
