import { join } from 'node:path'
import { expect, test } from 'vitest'
import { scratchFolder } from '../../e2e/support/scratch.ts'
import { readSkill } from './skills.ts'

test.each([
  ['description: Use for: beans, and "peas"', 'Use for: beans, and "peas"'],
  ['description: Use for: beans\r\n  and: peas\r\nmetadata:\r\n  by: us', 'Use for: beans and: peas'],
  ['description: [Beta] Costs $& more', '[Beta] Costs $& more'],
  ['description: >\n  Folded: fine\nargument-hint: [file] [size]', 'Folded: fine'],
  ['description: `seeds` first', '`seeds` first'],
  ['description:\n  Use for: seeds\nglobs: *.ts', 'Use for: seeds'],
  ['description: [Beta]\nmetadata:\n  note: Use for: us', '[Beta]'],
])('a skill with %j loads, though that is not YAML', async (lines, description) => {
  const folder = scratchFolder({ 'SKILL.md': `---\nname: seeds\n${lines}\n---\nOrder: fifty.\n` })
  expect(await readSkill(join(folder, 'SKILL.md'))).toMatchObject({ name: 'seeds', description, body: 'Order: fifty.' })
})
