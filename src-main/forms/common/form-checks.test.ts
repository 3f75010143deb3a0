import { expect, test } from 'vitest'
import { fieldOf, resultOf, tableWith } from '../../../e2e/support/form-results.ts'
import { isAllClear, tallyOf, tallyWords } from './form-checks.ts'

const table = tableWith(['Item'], [['Bolts']])
const doubtful = { ...table.rows[0][0], confidence: 79 }

test.each([
  ['sure fields', {}, true, ''],
  ['a table alone', { fields: [], tables: [table] }, true, ''],
  ['an accepted cell', { tables: [{ ...table, rows: [[{ ...doubtful, read_by: 'user' }]] }] }, true, ''],
  ['a model that failed', { warnings: ['Model: it did not finish.'] }, true, ''],
  ['a doubtful field', { fields: [fieldOf('A', '', { confidence: 79 })] }, false, '1 to check'],
  ['a doubtful cell', { tables: [{ ...table, rows: [[doubtful]] }] }, false, '1 to check'],
  ['unclaimed writing', { unclaimed: [{ text: '', page: 1, box: doubtful.box }] }, false, '1 to check'],
  ['a page that was not read', { warnings: ['Page 2 was not read.'] }, false, '1 warning'],
  ['nothing found', { fields: [] }, false, ''],
])('whether there is nothing to check, with %s', (_, parts, isClear, checks) => {
  const tally = tallyOf({ ...resultOf('a.pdf', { Name: 'Ada' }), ...parts })
  expect([isAllClear(tally), tallyWords(tally).checks]).toEqual([isClear, checks])
})
