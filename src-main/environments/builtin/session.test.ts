import { readFileSync } from 'node:fs'
import { join } from 'node:path'
import fc from 'fast-check'
import { expect, test } from 'vitest'
import { lacksUnixFiles } from '../../../e2e/support/disk.ts'
import { openBuiltin, started } from '../../../e2e/support/environments.ts'
import { scratchFolder } from '../../../e2e/support/scratch.ts'
import { toBytes, toText } from './lossless-text.ts'

const files = {
  'src/a.ts': '// TODO é\nconst a = 1\n',
  'src/lib/b.ts': '// TODO ✓\n',
  'data.json': '{"names":["é","b"]}',
  'table.csv': 'b,2\né,10\na,1\n',
}

/** Each command with what bash prints for it, all in one shell. */
async function expectOutputs(cases: [string, string][]) {
  const { outputOf } = await started(openBuiltin, { folder: scratchFolder(files), access: 'review' })
  for (const [command, output] of cases) expect.soft(await outputOf(command), command).toEqual(output)
}

test('everyday commands', () =>
  expectOutputs([
    ['grep -rn TODO src', 'src/a.ts:1:// TODO é\nsrc/lib/b.ts:1:// TODO ✓\n'],
    ["sed -i 's/é/ü/' src/a.ts; head -1 src/a.ts", '// TODO ü\n'],
    ["awk -F, '{ sum += $2 } END { print sum }' table.csv", '13\n'],
    ["jq -r '.names[0]' <data.json", 'é\n'],
    ['sort -t, -k2 -n table.csv | cut -d, -f1', 'a\nb\né\n'],
    ["find . -maxdepth 2 -name '*.ts' | xargs head -n 1", '// TODO ü\n'],
    ["cat >note <<'END'\n  é $x\nEND\ncat note", '  é $x\n'],
    ['mv src code && find code -type f && mv code src', 'code/a.ts\ncode/lib/b.ts\n'],
    ['tar czf /tmp/a.tgz src && tar xzf /tmp/a.tgz -C /tmp && cat /tmp/src/lib/b.ts', '// TODO ✓\n'],
    ['diff <(echo a) <(echo b)', '1c1\n< a\n---\n> b\n'],
    ["sqlite3 a.db 'create table t(n); insert into t values (7)'; sqlite3 a.db 'select n from t'", '7\n'],
  ]))

test('commands that lose files or letters when they are only nearly right', () =>
  expectOutputs([
    ['grep -rl --color=never TODO; grep -r -e ✓ -h', 'src/a.ts\nsrc/lib/b.ts\n// TODO ✓\n'],
    ['cp -r src spare; (cd spare; rm -r */; ls); cd spare | true; rm -r spare', 'a.ts\n'],
    [
      'cp -af src copy; echo >>copy/a.ts; touch copy/c; diff -rq src copy',
      'Files src/a.ts and copy/a.ts differ\nOnly in copy: c\n',
    ],
    ['sed -i.bak s/b/c/ table.csv; cmp -s table.csv table.csv.bak || head -n 1 table.csv.bak', 'b,2\n'],
    ['find "$UNSET" -delete', expect.stringContaining('An empty name is not supported')],
    ['rm -rf "$UNSET"', expect.stringContaining('An empty name is not supported')],
    ['ls src', 'a.ts\nlib\n'],
    [String.raw`printf '\377\303\251\\377' | base64; echo -ne '\xc3\xa9\xff' | base64`, '/8OpXDM3Nw==\nw6n/\n'],
    ['while IFS=, read -r name count; do echo "$name ${#name}"; done <table.csv', 'c 1\né 1\na 1\n'],
    ['printf é | { read; echo $? $REPLY; }; read -ra parts <<<"a ü"; echo ${parts[1]}', '1 é\nü\n'],
    ["mapfile -t rows <table.csv; echo ${rows[1]}; bash -c 'echo é Ã©'", 'é,10\né Ã©\n'],
  ]))

test.skipIf(lacksUnixFiles)('commands that make links', () =>
  expectOutputs([
    ['ln -s src link; realpath link/a.ts; ln -s none dangling; rm link dangling', '/workdir/project/src/a.ts\n'],
    ['mkdir links; ln -s ../src/a.ts ../data.json links; readlink links/*', '../src/a.ts\n../data.json\n'],
    ['echo kept >t; ln -sf t . 2>&1; cat t', "ln: 't' and './t' are the same file\nkept\n"],
  ]),
)

test('output keeps its order, and the state lasts from one command to the next', () =>
  expectOutputs([
    ['echo a; echo b >&2; for n in c; do echo $n; echo d >&2; done; echo e', 'a\nb\nc\nd\ne\n'],
    ['false | true; echo ${PIPESTATUS[@]}; false; echo $?; : last; echo $_', '1 0\n1\nlast\n'],
    ['set -e; false && true; echo on; false; echo unreachable', 'on\n'],
    ['{ echo a; echo b; } >both; if true; then echo c; fi | cat both -', 'a\nb\nc\n'],
    ['exec >log; echo logged', ''],
    ['exec 9>>log; echo nine >&9; cat log', 'logged\nnine\n'],
    ['cd src; export SHARED=1; PLAIN=2; (cd /; export SHARED=3); ONCE=4 true; exit', ''],
    ["echo $PLAIN $ONCE; bash -c 'echo $SHARED $PLAIN'; cd -", '2\n1\n/workdir/project\n'],
    ['set -e; cd /tmp; [[ -f none ]]; echo unreachable', ''],
    ['cd none 2>/dev/null; echo $? $PWD; cd -', '1 /tmp\n/workdir/project\n'],
    ['set -e; cd none 2>/dev/null; echo unreachable', ''],
    ['set -x; cd .', '+ cd .\n'],
    ['rm -rf /usr /bin; list=(a b); twice() { echo $1 $1; }', ''],
    ['twice ${list[1]}', 'b b\n'],
    ['cd src', ''],
    ['pwd; which ls', '/workdir/project/src\n/usr/bin/ls\n'],
  ]))

test('a refusal ends the whole command, and no redirection hides it', () =>
  expectOutputs([
    [
      'x=$(uniq -f1 table.csv 2>/dev/null) || true; rm table.csv',
      expect.stringMatching(/^uniq: The option -f .*Use python3 instead.\n$/),
    ],
    ['ls table.csv', 'table.csv\n'],
  ]))

test("Python works on the sandbox's files, of any size, and reaches nothing else", async () => {
  const outside = join(scratchFolder({ private: 'mine' }), 'private')
  const folder = scratchFolder({ large: Buffer.alloc(12_000_000, 'a') })
  const { outputOf } = await started(openBuiltin, { folder })
  const attempts = [
    `open(${JSON.stringify(outside.replaceAll('\\', '/').replace(/^\w:/, ''))})`,
    'import js',
    'import ctypes',
    'import socket; socket.socket()',
    'import subprocess; subprocess.run("ls")',
  ]
  const script = `open("copy", "w").write(open("large").read())
for attempt in ${JSON.stringify(attempts)}:
    try: exec(attempt)
    except Exception as error: print(type(error).__name__)`
  expect(await outputOf(`python3 <<'END'\n${script}\nEND`)).toBe(
    'FileNotFoundError\nModuleNotFoundError\nModuleNotFoundError\nOSError\nOSError\n',
  )
  expect(readFileSync(join(folder, 'copy')).length).toBe(12_000_000)
})

test.each([
  ['binary', Buffer.from([...Array(256).keys(), 0xc3, 0xa9, 0x0a])],
  ['UTF-8', Buffer.from('\ufeffé Ã© ✓ 😀\r\n')],
  ['Latin-1', Buffer.from('café\n', 'latin1')],
])('%s content survives pipes and redirections', async (_, bytes) => {
  const folder = scratchFolder({ in: bytes })
  const { run } = await started(openBuiltin, { folder })
  const commands = [
    'cat <in | cat >out',
    '{ cat in; } >out',
    'for n in 1; do cat in; done | tee out >/dev/null',
    'f() { cat in; }; f >>out',
    "bash -c 'cat in' >out",
    'base64 in | base64 -d | gzip | gunzip >out',
    'cp in out; sed -i s/absent/x/ out',
  ]
  for (const command of commands) {
    await run(`rm -f out; ${command}`)
    expect.soft(readFileSync(join(folder, 'out')), command).toEqual(bytes)
  }
})

test('any bytes come back from text as they were', () => {
  const piece = fc.oneof(
    fc.uint8Array(),
    fc.string({ unit: 'binary' }).map((text) => Buffer.from(text)),
  )
  fc.assert(
    fc.property(fc.array(piece), (pieces) => {
      expect(toBytes(toText(Buffer.concat(pieces)))).toEqual(Buffer.concat(pieces))
    }),
    { seed: 1 },
  )
})
