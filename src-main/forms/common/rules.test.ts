import { expect, test } from 'vitest'
import { fieldOf } from '../../../e2e/support/form-results.ts'
import { isDoubtful } from '../../contract/forms.ts'
import { withFaults } from './rules.ts'

const typed = { read_by: 'user', confidence: 100 }

test.each([
  [{ rules: { required: true } }, 'x', ' '],
  [{ rules: { required: true } }, true, false],
  [{ rules: { pattern: '@@-###*' } }, 'ab-123/x', 'ab-12'],
  [{ rules: { pattern: '*'.repeat(50) + '#' } }, 'a'.repeat(500) + '1', 'a'.repeat(500)],
  [{ rules: { one_of: ['Café', 'Bar'] } }, 'CAFE', 'Pub'],
  [{ rules: { check: 'iban' } }, 'GB82 WEST 1234 5698 7654 32', 'GB82 WEST 1234 5698 7654 33'],
  [{ rules: { check: 'luhn' } }, '7992 7398 713', '7992 7398 710'],
  [{ rules: { check: 'date' } }, '29.02.2024', '29.02.2026'],
  [{ expected_data_type: 'date' }, '31 March 2026', '31-31-abcd'],
])('a typed value that breaks %j is doubtful', (rest, right, wrong) => {
  const fields = withFaults([right, wrong].map((value) => fieldOf('A', value, { ...typed, ...rest })))
  expect(fields.map(isDoubtful)).toEqual([false, true])
})

test('a sum is doubtful until any of its values is mended', () => {
  const total = fieldOf('Total', '1.210,50 €', { rules: { sum_of: ['Net', 'Tax', 'Tip'] } })
  const [net, , tip, broken] = withFaults([
    fieldOf('Net', '1.000,50'),
    fieldOf('Tax', '21,00'),
    fieldOf('Tip', ''),
    total,
  ])
  expect(broken.fault).toBe('It is not the sum of Net, Tax, Tip.')
  expect(withFaults([net, fieldOf('Tax', '210,00'), tip, broken])[3]).toEqual(total)
})
