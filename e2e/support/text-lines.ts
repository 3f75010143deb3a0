import { textLineOf } from '../../src-main/forms/page-text.ts'

const [PITCH, SIZE, ROW] = [14, 20, 44]

/** The lines of a page that is typed out as text. Three spaces or more part two lines of one row. */
export function linesOf(page: string) {
  return page.split('\n').flatMap((row, index) =>
    [...row.matchAll(/\S+( {1,2}\S+)*/g)].map(({ index: start, 0: text }) => {
      const leftOf = (place: number) => (start + place) * PITCH
      const glyphs = [...text].map((text, place) => ({
        text,
        confidence: 99,
        left: leftOf(place),
        right: leftOf(place + 1),
      }))
      const box = { left: leftOf(0), right: leftOf(glyphs.length), top: index * ROW, bottom: index * ROW + SIZE }
      return textLineOf({ ...box, size: SIZE, glyphs })
    }),
  )
}
