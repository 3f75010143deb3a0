import { expect, test } from 'vitest'
import { fillTemplate } from './tool-template.ts'
import { checkYaml, toolDefinitionSchema } from './yaml-check.ts'

const check = (command: string, type = 'external') =>
  checkYaml(
    `name: find\ntool_type: ${type}\nusage_instructions_to_llm: Use it.\ncommand: ${command}\n` +
      'parameters: {q: What to find, n: {type: int, required: false}, sort: {default: -date}, odd: {type: list}}',
    toolDefinitionSchema,
  )

test.each([
  ['[x, "{q}", "--limit={n}"]', { q: 'a b; $(c) {n}' }, ['x', 'a b; $(c) {n}']],
  ['[x, "--limit={n}", "{sort}", 5]', { n: -1 }, ['x', '--limit=-1', '-date', '5']],
  ['[x, --, "{q}"]', { q: '-rf' }, ['x', '--', '-rf']],
  ['[awk, "{{print}} {print $1}"]', {}, ['awk', '{print} {print $1}']],
  [`[sh, -c, 'echo "$1"', sh, "{q}"]`, { q: '' }, ['sh', '-c', 'echo "$1"', 'sh', '']],
  ['[python3, x.py, -c, "{q}"]', { q: 'a' }, ['python3', 'x.py', '-c', 'a']],
])('%s with %j', (command, values, argv) => {
  expect(fillTemplate(check(command).value, values)).toEqual({ argv })
})

test.each([
  ['[x, "{q}"]', { q: '--output=/etc/x' }],
  ['[x, "{q}{sort}"]', { q: '', sort: '-x' }],
  ['[x, "{q}", --]', { q: '-x' }],
  ['[x, --, "{q}"]', { q: 'a\0b' }],
])('%s refuses %j', (command, values) => {
  expect(fillTemplate(check(command).value, values).fault).toBeDefined()
})

test.each([
  ['["{q}"]', /name the program/],
  ['[x, "{nope}"]', /declare "nope"/],
  ['[x, "{odd}"]', /the type string/],
  ['[bash, -lc, "grep {q}"]', /would run as code/],
  ['[env, /usr/bin/python3, -c, "print({q})"]', /would run as code/],
  ['[x, {q}]', /must be text/],
  ['x {q}', /must be a list/],
])('%s is not a valid command', (command, message) => {
  expect(check(command).problems?.[0]).toMatchObject({ line: 4, message: expect.stringMatching(message) })
})

test('a tool in the sandbox has no command', () => {
  expect(check('[x]', 'internal').problems?.[0].message).toContain('tool_type: external')
})

test.each(['shell', 'schedule'])('an external tool cannot take the name of the tool %s', (name) => {
  const tool = { name, tool_type: 'external', command: ['x'], usage_instructions_to_llm: 'Use it.' }
  expect(toolDefinitionSchema.safeParse(tool).error.issues).toMatchObject([{ path: ['name'] }])
})
