import { expect, test } from 'vitest'
import { toolDefinitionSchema } from '../../src-main/common/yaml-check.ts'
import { completionsAt, helpAt } from './yaml-assist.ts'

const at = (marked: string) => [marked.replace('^', ''), marked.indexOf('^')] as const

test.each([
  ['^', Object.keys(toolDefinitionSchema.shape)],
  ['tool_type: ^', ['internal', 'external']],
  ['files_to_copy:\n  - ^', ['src', 'dest', 'permissions']],
  ['files_to_copy:\n  - src: a\n    d^\nname: x', ['dest', 'permissions']],
  ['install_commands:\n  - na^', []],
  ['usage_instructions_to_llm: |\n  Say the\n  na^', []],
  ['name: ver^', []],
])('completes %j', (text, labels) => {
  expect(completionsAt(...at(text)).map(({ label }) => label)).toEqual(labels)
})

test('a key has help at any depth, and a value has none', () => {
  expect(helpAt(...at('files_to_copy:\n  - permis^sions: 5'))).toContain('4 to read')
  expect(helpAt(...at('description: na^me'))).toBeUndefined()
})
