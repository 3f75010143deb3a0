import fc from 'fast-check'
import { expect, test } from 'vitest'
import { parse } from 'yaml'
import { addItem, moveItemUp, removeItem, setValue } from './tool-text.ts'

const TEXT = `# About it
name: demo # short

install_commands:
  # First things first
  - one
  - two # why

usage_instructions_to_llm: |
  Use it.

# The end
setup_commands: # none yet
`

test('whatever is typed into a field reads back the same, and the comments stay', () => {
  const unit = fc.constantFrom(...' \n\t#:-|>"\'\\*&é1.a', 'true', 'null', '---')
  const paths = fc.constantFrom(['name'], ['install_commands', 1], ['usage_instructions_to_llm'], ['description'])
  fc.assert(
    fc.property(fc.string({ unit }), paths, (typed, path) => {
      const edited = setValue(TEXT, path, typed)
      expect(path.reduce((value, key) => value[key], parse(edited))).toBe(typed)
      for (const comment of TEXT.match(/# .*/g)) expect(edited).toContain(comment)
    }),
    { seed: 1, numRuns: 1000 },
  )
})

test('an edit changes only its own line', () => {
  expect(setValue(TEXT, ['install_commands', 1], 'three')).toBe(TEXT.replace('two', 'three'))
})

test('items are added to a missing, blank or emptied list, and to an empty file', () => {
  const emptied = removeItem(removeItem(TEXT, 'install_commands', 0), 'install_commands', 0)
  expect(addItem(emptied, 'install_commands', 'x')).toContain('  - x\n')
  expect(parse(addItem(TEXT, 'setup_commands', 'x')).setup_commands).toEqual(['x'])
  expect(parse(addItem('', 'env_variables', 'X'))).toEqual({ env_variables: ['X'] })
})

test('a moved item takes its comments along', () => {
  expect(moveItemUp(TEXT, 'install_commands', 1)).toContain('  - two # why\n  # First things first\n  - one\n')
})
