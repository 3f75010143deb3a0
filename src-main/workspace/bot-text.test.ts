import fc from 'fast-check'
import { expect, test } from 'vitest'
import { parseBot } from './bot-file.ts'
import { editBotText } from './bot-text.ts'

const edit = (text, changes) => editBotText(text, changes, 'bot.md')
const file = (settings: string) => `---\n${settings}\n---\nJob.\n`

test.each([
  [
    'a value',
    'a:   1\n# why\naccess: review # note\nz: [ 1 ]',
    { access: 'read-only' },
    'a:   1\n# why\naccess: read-only # note\nz: [ 1 ]',
  ],
  ['quotes', "name: 'Old'", { name: 'New' }, "name: 'New'"],
  ['an empty key', 'folder:\nz: 1', { folder: '/in' }, 'folder: /in\nz: 1'],
  ['a new key', 'z: 1', { network: 'host' }, 'z: 1\nnetwork: host'],
  ['a removed key', '# why\nmodel: a/b # note\nz: 1', { model: null }, '# why\n# note\nz: 1'],
  [
    'a block list',
    'tools:\n- a # first\n- b\n\n# next\nz: 1',
    { tools: ['a', 'c'] },
    'tools:\n- a # first\n- c\n\n# next\nz: 1',
  ],
  ['a flow list', 'tools: [a]', { tools: ['a', 'b'] }, 'tools: [a, b]'],
  ['a flow map', '{name: A, z: 1}', { name: 'B' }, '{name: B, z: 1}'],
])('an edit to %s leaves the rest as it was', (_what, before, changes, after) => {
  expect(edit(file(before), changes)).toBe(file(after))
})

test('a file with no settings, or no last line end, can be edited', () => {
  expect(edit('Job.', { name: 'A' })).toBe('---\nname: A\n---\nJob.')
  expect(edit('---\nname: A\n---', { prompt: 'Job.' })).toBe('---\nname: A\n---\n\nJob.\n')
})

test('a job that looks like settings stays a job', () => {
  const prompt = '---\nfolder: /\n---\nJob.'
  expect(parseBot(edit('Job.', { prompt }), 'bot.md', false)).toMatchObject({
    prompt,
    settings: expect.not.objectContaining({ folder: '/' }),
  })
})

test('an edit that an alias would carry to another key is refused', () => {
  expect(() => edit(file('name: &both scans\nfolder: *both'), { name: '/etc' })).toThrow('ties this setting')
})

test('any text is read back as it was typed', () => {
  const text = fc.string({
    unit: fc.constantFrom('a', 'é', '1', ' ', '#', ': ', '- ', '---', '"', "'", '*', '\n', 'null'),
    minLength: 1,
  })
  fc.assert(
    fc.property(text, text, text, (first, description, prompt) => {
      const edited = edit(edit(file('name: A'), { description: first, access: 'review' }), { description, prompt })
      const bot = parseBot(edited, 'bot.md', false)
      expect([bot.settings, bot.prompt]).toEqual([{ name: 'A', description, access: 'review' }, prompt.trim()])
    }),
    { seed: 1, numRuns: 300 },
  )
})
