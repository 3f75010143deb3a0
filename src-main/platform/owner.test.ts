import { expect, test } from 'vitest'
import { isAlive, thisOwner, timeOfBirth } from './owner.ts'

test('this process is alive', () => expect(isAlive(thisOwner)).toBe(true))

test.skipIf(process.platform === 'win32')('an earlier process that had its id is not', () => {
  expect(isAlive(`${process.pid}-1`)).toBe(false)
  // As macOS is asked.
  expect(Math.abs(timeOfBirth(process.pid) - performance.timeOrigin)).toBeLessThan(10_000)
})
