import { best, near, TEXT, type Box } from '../geometry.ts'
import { at, shareAbove, type Gray } from '../image/gray.ts'
import { INK } from '../image/ink.ts'
import type { Stroke } from './rules.ts'

/** A bracket's height, and how dark its stem is out of 255. */
const STEM = { shortest: TEXT, longest: 2.5 * TEXT, darkness: 130 }
/** From one bracket to the other. */
const SPAN = { least: 0.5 * TEXT, most: 45 * TEXT }

/** Each pair of square brackets with what is between them. They are known by shape, so no text need be read for it. */
export function findBrackets(ink: Gray, uprights: Stroke[]): Box[] {
  const stems = uprights.filter(
    ({ start, end, darkness }) =>
      end - start >= STEM.shortest && end - start <= STEM.longest && darkness >= STEM.darkness,
  )
  const closing = stems.filter((stem) => isBracket(ink, stem, -1))
  const pairs: Box[] = []
  for (const open of stems.filter((stem) => isBracket(ink, stem, 1))) {
    const fits = ({ line, start, end }: Stroke) =>
      line > open.line + SPAN.least &&
      line < open.line + SPAN.most &&
      near(start, open.start, 2) &&
      near(end, open.end, 3)
    const close = best(closing.filter(fits), ({ line }) => line)
    const isNew = !pairs.some(
      (pair) => near(pair.top, open.start, 4) && open.line >= pair.left && open.line < pair.right,
    )
    if (close && isNew) pairs.push({ left: open.line - 2, right: close.line + 4, top: open.start, bottom: open.end })
  }
  return pairs
}

function isBracket(ink: Gray, { line: x, start: top, end: bottom }: Stroke, facing: number): boolean {
  const size = bottom - top
  const inked = (offset: number, y: number) =>
    Math.max(at(ink, x + facing * offset, y), at(ink, x + facing * offset, y + 1)) >= INK * 0.8
  const armLength = (y: number, direction: number) => {
    let length = 0
    while (length < size && inked(direction * (length + 1), y)) length++
    return length
  }
  const waist = Math.max(...[0.3, 0.5, 0.7].map((share) => armLength(top + share * size, 1)))
  const back = armLength(top + size / 2, -1)
  const [upper, lower] = [armLength(top + 1, 1), armLength(bottom - 3, 1)]
  const inside = x + facing * (waist + 2)
  return (
    waist + back <= 0.2 * size &&
    // A round bracket curves on past the ends of its straight part.
    [top - 2, bottom].every(
      (y) => ![2, 3, 4, 5].some((offset) => at(ink, x + facing * offset, y + (y < top ? 1 : 0)) >= INK),
    ) &&
    [top + 2, bottom - 3].every((y) => at(ink, x, y) >= 0.8 * at(ink, x, top + size / 2)) &&
    upper >= waist + 2 &&
    upper <= 0.36 * size &&
    lower >= waist + 2 &&
    armLength(top + 1, -1) <= back + 1 &&
    armLength(bottom - 3, -1) <= back + 1 &&
    shareAbove(ink, { left: inside, right: inside + 1, top: top + 5, bottom: bottom - 5 }, INK) < 0.25
  )
}
