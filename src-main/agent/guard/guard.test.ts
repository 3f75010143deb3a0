import fc from 'fast-check'
import { describe, expect, it } from 'vitest'
import { checkCommand } from './guard.ts'

// Commands in these tests are only parsed. None is ever run.
const ruleFor = (command) => checkCommand(command)?.rule
const quoted = (text) => `'${text.replaceAll("'", "'\\''")}'`
const fill = (template, command) => template.replace('CMD', () => command)

/** Each runs the words that follow it. */
const prefixes = [
  ...['sudo', 'sudo -Eu app --', 'sudo --us app A=1', 'sudo --login', 'doas -u app', 'runuser -u app --'],
  ...['env', '/usr/bin/env -i -u A B=2', 'env - A=1', 'env --chdir lib', 'command', 'command -p', 'builtin command'],
  ...['exec', 'exec -a name', 'nice', 'nice -5', 'nice -n -5', 'ionice -c 3', 'nohup', 'setsid -f', 'busybox'],
  ...['time', 'time -p', '\\time -f %e', 'timeout 9', 'timeout -s KILL -k1 9s', 'timeout --signal=INT 9'],
  ...['stdbuf -oL -e 0', 'xargs', 'xargs -0 -n 1 -P4', 'xargs -I {}', 'xargs -i', 'xargs --max-args 1', 'watch -x'],
  ...['flock -w 3 lock', 'chroot /mnt', 'taskset -c 0', 'strace -f -o log', 'git bisect run'],
]

/** Each runs one quoted word as a script. */
const scriptRunners = [
  ...['bash -c CMD', 'sh -ec CMD name', '/bin/bash -lc CMD', 'bash -c -x -- CMD', 'bash -euo pipefail -c CMD'],
  ...['bash +e +o posix --norc -c CMD', 'busybox sh -c CMD', 'eval CMD', 'su app -c CMD', 'trap CMD EXIT'],
  ...['bash <<< CMD', 'sudo sh -s a <<< CMD', 'source /dev/stdin <<< CMD', '(sh) <<< CMD', 'echo CMD | sh'],
  ...['printf "%s\\n" CMD | tee log | sudo bash -', 'watch -n 2 CMD', 'flock lock -c CMD', 'xargs sh -c CMD'],
  ...['find -maxdepth 1 -exec sh -c CMD \\;', 'git submodule foreach --recursive CMD'],
]

const nestings = [
  ...['( CMD )', '{ CMD; }', 'true && CMD', 'false || CMD', 'true | CMD', 'true\nCMD', 'f() { CMD; }', 'a=$( CMD )'],
  ...['if CMD; then :; fi', 'if a; then :; elif b; then :; else CMD; fi', 'for a in 1; do CMD; done', '{ CMD & }'],
  ...['while :; do CMD; done', 'case a in a) CMD;; esac', 'echo "$( CMD )"', 'diff <( CMD ) b', 'tee >( CMD )'],
  ...['export a="$( CMD )"', 'a=(1 $( CMD ))', 'echo > "$( CMD )"', 'echo ${a:-$( CMD )}', '[[ -n $( CMD ) ]]'],
  ...['echo $(( 1 + $( CMD ) ))', 'for a in $( CMD ); do :; done', 'cat <<< "$( CMD )"'],
]

const otherPlaces = [
  ...['echo `CMD`', 'echo "`echo \\`CMD\\``"', '! CMD', 'A=1 2>log CMD', 'coproc CMD', 'eval CMD', 'watch -d CMD'],
  ...['cat <<END\n$(CMD)\nEND', 'cat <<END\n`CMD`\nEND', "bash <<'END'\nCMD\nEND", 'sh <<-END\n\tCMD\n\tEND'],
  ...['sh <<END\necho \\$(CMD)\nEND', 'sh <<END\necho $a \\$(CMD)\nEND', "cat <<'END' | sh\nCMD\nEND"],
  ...['sudo -i <<END\nCMD\nEND', 'cat <<END\ntext\nEND\nCMD', 'env -S "CMD"', 'sh -c "cd $dir && CMD"'],
  ...['find -maxdepth 1 -exec true \\; -execdir CMD {} +', 'parallel -j 2 CMD ::: a', 'echo -e "cd\\nCMD" | sh'],
]

const mentions = [
  ...['echo CMD', 'true # ; CMD', "echo '$(CMD)'", 'echo "\\$(CMD)"', 'a="CMD"', 'a=(CMD)', 'for a in CMD; do :; done'],
  ...["cat <<'END'\n$(CMD)\nEND", 'cat > a.sh <<END\nCMD\nEND', 'cat <<END\n\\$(CMD)\nEND', 'cat <<< "CMD"'],
  ...['bash a.sh <<END\nCMD\nEND', 'bash a.sh -c "CMD"', 'sh -c "echo CMD"', 'sh -c true "CMD"', 'bash -nc "CMD"'],
  ...['sh 3<<< "CMD"', 'echo "CMD" | sh -c cat', 'echo "CMD" | grep -c a | sh', 'echo "CMD" | sh < a.sh'],
  ...['command -v CMD', 'sudo -l CMD', 'sudo echo CMD', 'xargs echo CMD', 'python3 -c "CMD"', 'constructor CMD'],
]

describe('where a command stands', () => {
  const places = [
    ...prefixes.map((prefix) => `${prefix} CMD`),
    ...scriptRunners.map((runner) => fill(runner, "'CMD'")),
    ...nestings,
    ...otherPlaces,
  ]

  it.each(places)('sees the command in %j', (template) => {
    expect(ruleFor(fill(template, 'rm -r out'))).toBe('recursive-delete')
    expect(ruleFor(fill(template, 'rm -f out'))).toBeUndefined()
  })

  it.each(mentions)('sees only text in %j', (template) => {
    expect(ruleFor(fill(template, 'rm -r out'))).toBeUndefined()
  })

  it.each(['\\rm', "'rm'", 'r""m', "$'\\x72m'", 'r\\\nm', '/usr/bin/rm', '"$root"/bin/rm'])(
    'reads %j as rm',
    (name) => {
      expect(ruleFor(`${name} "-r" out`)).toBe('recursive-delete')
    },
  )
})

describe('bad input', () => {
  it.each(['', 'if then fi ((', 'echo "a; rm -r out', 'find . -name "a -maxdepth 1', 'cat <<END\nrm -r out'])(
    'leaves %j to bash',
    (command) => expect(ruleFor(command)).toBeUndefined(),
  )

  it.each(['rm -r out\necho "a', 'rm -r out; fi', 'if true; then rm -r out', 'rm -r out )', 'rm -r out |'])(
    'still checks the complete command in %j',
    (command) => expect(ruleFor(command)).toBe('recursive-delete'),
  )

  const openers = ['( ', '{ ', '$(', '"$(', '${a:-', '$((', '<(', 'if ', 'sudo ', 'eval ', 'a|', 'a;', '[[ ! ', 'a ']
  it.each(openers)('copes with %j twenty thousand times over', (opener) => {
    expect(ruleFor(`rm -r out\n${opener.repeat(20_000)}`)).toBe('recursive-delete')
    expect(ruleFor(opener.repeat(20_000))).toBeUndefined()
  })

  it('reads on after a part that is too deep or too long', () => {
    expect(ruleFor(`echo $((${'1+'.repeat(50_000)}1)); rm -r out`)).toBe('recursive-delete')
    expect(ruleFor(`${'eval '.repeat(20_000)}true; rm -r out`)).toBe('recursive-delete')
    expect(ruleFor(`rm ${'a '.repeat(200_000)}-r`)).toBe('recursive-delete')
  })

  it('does not judge a command by the half of it that was read', () => {
    expect(ruleFor(`find ${'$(pwd) '.repeat(4000)}-maxdepth 1`)).toBeUndefined()
  })

  it('reaches the bottom of nested evals without doubling its work at each', () => {
    expect(ruleFor(`${'eval "$('.repeat(60)}rm -r out${')"'.repeat(60)}`)).toBe('recursive-delete')
  })
})

describe('properties', () => {
  const settings = { seed: 7, numRuns: 500 }
  const samples = [
    { start: 'rm', args: ['-f', '-R', 'out'], rule: 'recursive-delete' },
    { start: 'ls', args: ['-l', '--recursive', '-w 80', 'lib'], rule: 'recursive-list' },
    { start: 'git -C app reset', args: ['--hard', '-q', 'HEAD'], rule: 'git-reset-hard' },
    { start: 'dd', args: ['if=a', 'of=/dev/vda'], rule: 'device-write' },
    { start: 'find lib', args: ['-type f', '-name a'], rule: 'unbounded-find' },
    { start: 'find lib', args: ['-type f', '-maxdepth 2'], rule: undefined },
    { start: 'git clean', args: ['-f', '-n', '-d'], rule: undefined },
    { start: 'grep', args: ['-r', 'rm', 'tree'], rule: undefined },
  ]
  const layer = fc.oneof(
    fc.constantFrom(...nestings).map((template) => (command) => fill(template, command)),
    fc.constantFrom(...scriptRunners).map((template) => (command) => fill(template, quoted(command))),
  )
  const disguised = fc.constantFrom(...samples).chain(({ start, args, rule }) =>
    fc
      .tuple(
        fc.array(fc.constantFrom(...prefixes), { maxLength: 3 }),
        fc.shuffledSubarray(args, { minLength: args.length }),
        fc.array(layer, { maxLength: 4 }),
      )
      .map(([before, shuffled, layers]) => ({
        command: layers.reduce((command, wrap) => wrap(command), [...before, start, ...shuffled].join(' ')),
        rule,
      })),
  )

  it('keeps the verdict under wrapping, nesting and flag order', () => {
    fc.assert(
      fc.property(disguised, ({ command, rule }) => ruleFor(command) === rule),
      settings,
    )
  })

  it('allows any command as a quoted argument of echo', () => {
    fc.assert(
      fc.property(disguised, ({ command }) => ruleFor(`echo ${quoted(command)}`) === undefined),
      settings,
    )
  })

  it('never throws', () => {
    const token = fc.constantFrom(...'\'"`\\$(){}[]<>|&;#\n ', 'rm', '-r', 'sh -c ', 'find ', '<<a', 'case ', 'eval ')
    const text = fc.oneof(fc.string({ unit: 'binary' }), fc.string({ unit: token, maxLength: 60, size: 'max' }))
    fc.assert(
      fc.property(text, (command) => {
        expect(() => checkCommand(command)).not.toThrow()
      }),
      settings,
    )
  })
})
