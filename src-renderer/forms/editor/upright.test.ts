import { expect, test } from 'vitest'
import { Frame } from '../../../src-main/documents/flatten/frame.ts'
import { boxOf, moved, rectOf, resized } from './upright.ts'

const closeTo = (values, digits) =>
  Object.fromEntries(Object.entries(values).map(([name, value]) => [name, expect.closeTo(value, digits)]))

test.each([0, -2.4, 91.5, 180, 268])('on a page turned by %s degrees, a box is where the reader puts it', (angle) => {
  const page = { width: 1700, height: 2200, angle }
  const box = { x: 0.1, y: 0.7, width: 0.3, height: 0.02 }
  const { left, top, right, bottom } = new Frame(page).fromField(box)

  const rect = rectOf(box, page)

  expect(rect).toEqual(closeTo({ x: left, y: top, width: right - left, height: bottom - top }, 6))
  expect(boxOf(rect, page)).toEqual(closeTo(box, 4))
})

test('a box stays on its page, and cannot be turned inside out', () => {
  const [rect, page] = [
    { x: 10, y: 10, width: 50, height: 20 },
    { width: 100, height: 100 },
  ]
  expect(moved(rect, 500, -500, page)).toEqual({ x: 50, y: 0, width: 50, height: 20 })
  expect(resized(rect, 'nw', 500, -500, page)).toEqual({ x: 52, y: 0, width: 8, height: 30 })
})
