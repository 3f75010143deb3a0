import { expect, test } from 'vitest'
import { testModels } from '../../../e2e/support/ocr-models.ts'
import { pictureOf, sheet } from '../../../e2e/support/paper.ts'
import { loadPpOcr } from './pp-ocr.ts'

test('each line is found once and in its place, wherever the bands of a large page meet', async () => {
  const { page: paper, print, save } = await sheet()
  paper.setWidth(1000)
  // The columns are staggered, so that every height of the page cuts through a line.
  const places = Array.from({ length: 100 }, (_, index) => [40 + 140 * (index % 4), 90 + 6 * index])
  for (const [x, y] of places) print('Harbour Depot', x, y)
  const page = await pictureOf(await save())
  const boxes = await (await loadPpOcr(await testModels())).detect(page)
  const scale = page.width / 1000
  const covering = ([x, y]) =>
    boxes.filter(
      ({ left, top, right, bottom }) =>
        left < (x + 5) * scale && right > (x + 65) * scale && top < (y - 6) * scale && bottom > (y - 1) * scale,
    ).length
  expect(boxes).toHaveLength(100)
  expect(places.filter((place) => covering(place) !== 1)).toEqual([])
})
