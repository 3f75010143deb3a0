import { expect, test } from 'vitest'
import { moved, resized } from './drag.ts'

test('a box stays on its page, and cannot be turned inside out', () => {
  const [rect, page] = [
    { x: 10, y: 10, width: 50, height: 20 },
    { width: 100, height: 100 },
  ]
  expect(moved(rect, 500, -500, page)).toEqual({ x: 50, y: 0, width: 50, height: 20 })
  expect(resized(rect, 'nw', 500, -500, page)).toEqual({ x: 52, y: 0, width: 8, height: 30 })
})
