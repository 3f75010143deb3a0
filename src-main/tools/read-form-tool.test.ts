import { expect, test } from 'vitest'
import { fieldOf, resultOf, tableWith } from '../../e2e/support/form-results.ts'
import { scratchFolder } from '../../e2e/support/scratch.ts'
import { readFormTool } from './read-form-tool.ts'

async function listingOf(result) {
  const sandbox = {
    environment: { readFile: async () => ({ bytes: Buffer.from('') }) },
    progress: { output() {} },
    redactor: { text: (text) => text.replace('hunter2', '***') },
  }
  const tool = readFormTool(sandbox, {
    open: async () => ({ readDocuments: async () => [result] }),
    scratchFolder: scratchFolder(),
  })
  return (await tool.run({ paths: ['a.pdf'] }, new AbortController().signal)).text.trim().split('\n')
}

test('a bot gets warnings, tables and unclaimed writing, each as quoted text', async () => {
  const table = tableWith(['Item', 'Qty'], [['Bolts\n# "b.pdf"', '2']])
  table.rows[0][1].confidence = 40
  const total = fieldOf('Total', '1.234,50', { normalized: '1234.50' })
  const unclaimed = [{ text: 'Key: hunter2', page: 1, box: total.box }]
  const result = {
    ...resultOf('a.pdf'),
    fields: [total],
    tables: [table],
    unclaimed,
    warnings: ['Page 2 was not read.'],
  }
  expect(await listingOf(result)).toEqual([
    '# "a.pdf": 1 of 1 fields are filled in; 1 table; 2 to check, 1 warning',
    'Warning: "Page 2 was not read."',
    '"Total": "1.234,50" (= "1234.50")',
    'Table 1: "Item" | "Qty"',
    String.raw`Row 1: "Bolts\n# \"b.pdf\"" | "2" (doubtful)`,
    'Writing that no field took: "Key: ***" (doubtful)',
  ])
  expect(await listingOf(resultOf('a.pdf'))).toEqual([
    '# "a.pdf": 0 of 0 fields are filled in; nothing was found, and read_document gives its text',
  ])
})
