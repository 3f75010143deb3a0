import { expect, test } from 'vitest'
import { boxOf, flatSize, rectOf } from './flat-page.ts'

const closeTo = (values, digits) =>
  Object.fromEntries(Object.entries(values).map(([name, value]) => [name, expect.closeTo(value, digits)]))

test('on a scan a box keeps its upright size, and its middle turns about that of the page', () => {
  const rect = { x: 100, y: 200, width: 400, height: 40 }
  const sideways = { width: 2000, height: 1000, angle: 90 }
  expect(flatSize(sideways)).toEqual({ width: 1000, height: 2000 })
  expect(boxOf(rect, sideways)).toEqual({ x: 0.88, y: 0.1, width: 0.02, height: 0.4 })
  expect(boxOf(rect, { width: 1000, height: 2000, angle: 3 })).toMatchObject({ width: 0.4, height: 0.02 })
})

const corners = [
  [0.2, 0.1],
  [0.9, 0.2],
  [0.95, 0.9],
  [0.05, 0.8],
]
const photoTurned = (quarters) => ({
  width: 1500,
  height: 2000,
  angle: 90 * quarters + 9,
  photo: { corners: corners.map((_, index) => corners[(index + quarters) % 4]), width: 1700, height: 2200 },
})

test('on a photo a box is the upright rectangle around the field', () => {
  const whole = { x: 0, y: 0, width: 1700, height: 2200 }
  expect(boxOf(whole, photoTurned(0))).toEqual({ x: 0.05, y: 0.1, width: 0.9, height: 0.8 })
})

test.each([
  ...[0, -2.4, 91.5, 180, 268].map((angle) => ({ width: 1700, height: 2200, angle })),
  ...[0, 1, 2, 3].map(photoTurned),
])('a rectangle comes back from its box, on a page turned by $angle degrees', (lie) => {
  for (const rect of [
    { x: 100, y: 1500, width: 1400, height: 30 },
    { x: 1500, y: 40, width: 24, height: 24 },
    { x: 800, y: 100, width: 50, height: 1500 },
  ]) {
    expect(rectOf(boxOf(rect, lie), lie)).toEqual(closeTo(rect, 0.7))
  }
})
