import { expect, onTestFinished, test, vi } from 'vitest'
import { throttle } from './throttle.ts'

test('the first value passes at once, and a stream always ends with its last', () => {
  vi.useFakeTimers()
  onTestFinished(() => void vi.useRealTimers())
  const seen: number[] = []
  const offer = throttle(50, (value: number) => seen.push(value))
  for (const value of [1, 2, 3]) offer(value)
  expect(seen).toEqual([1])
  vi.runAllTimers()
  offer(4)
  expect(seen).toEqual([1, 3, 4])
})
