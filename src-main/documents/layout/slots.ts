import { best, heightOf, middleX, middleY, near, sharedWidth, TEXT, widthOf, type Box } from '../geometry.ts'
import type { Rule } from './rules.ts'

/** Lines this near each other touch. */
const TOUCH = 0.3 * TEXT
/** How far a line's end may be from that of another which it meets, or ends level with. */
const SLACK = { lid: 0.4 * TEXT, corner: 0.45 * TEXT, end: 0.8 * TEXT, ceiling: TEXT, gap: 1.5 * TEXT }
/** How far a wall rises above its floor at least, and from what height it is a full one even with no lid. */
const WALL = { rise: 0.7 * TEXT, tall: 3.5 * TEXT }
/** The least width of a stretch of floor between two walls, and of one that is open at a side. */
const NARROWEST = { walled: 0.6 * TEXT, open: 1.5 * TEXT }
const WIDEST_DIVIDED = 35 * TEXT
/** The ceiling of a floor this wide must cover nearly all of it. */
const WIDE_FLOOR = 10 * TEXT

/** The space above a stretch of ruled line, closed at the top and on at least one side. */
export interface Cell extends Box {
  walls: number
  /** It has no line above it. */
  isOpen: boolean
  /** The height of the shorter wall, which in a table runs through many rows. */
  wallHeight: number
}

export interface Underline extends Rule {
  /** It ends at a vertical line, so it may be the edge of a panel. */
  isWalled: boolean
}

export interface Slots {
  cells: Cell[]
  /** Lines that are no part of a box or a table. */
  underlines: Underline[]
}

/** Every field stands on a line. Working up from each line also finds the cells of tables that have no outer frame. */
export function findSlots(horizontals: Rule[], verticals: Rule[]): Slots {
  const slots: Slots = { cells: [], underlines: [] }
  for (const floor of horizontals) {
    const touching = verticals.filter(
      (wall) => sharedWidth(wall, floor) > -TOUCH && wall.bottom > floor.top - TOUCH && wall.top < floor.bottom + TOUCH,
    )
    const rising = touching.filter((wall) => wall.top < floor.top - WALL.rise).sort((a, b) => a.left - b.left)
    // Among full walls, one that is dotted or stops short only divides a field, as between dollars and cents.
    const full = rising.filter((wall) => !wall.isDotted && (hasLid(wall, horizontals) || heightOf(wall) > WALL.tall))
    const isDivider = (wall: Rule) => {
      const [before, after] = [full.findLast(({ left }) => left < wall.left), full.find(({ left }) => left > wall.left)]
      return before && after && after.left - before.left < WIDEST_DIVIDED
    }
    const walls = rising.filter((wall) => full.includes(wall) || !isDivider(wall))
    const posts: (Rule | undefined)[] = [undefined, ...walls, undefined]
    for (let index = 1; index < posts.length; index++) {
      const [before, after] = [posts[index - 1], posts[index]]
      const stretch = { ...floor, left: before?.right ?? floor.left, right: after?.left ?? floor.right }
      if (widthOf(stretch) < (before && after ? NARROWEST.walled : NARROWEST.open)) continue
      const cell = cellOn(stretch, before, after, horizontals)
      const isLid = touching.some((wall) => !rising.includes(wall) && sharedWidth(wall, stretch) > -TOUCH)
      if (cell) slots.cells.push(cell)
      else if (!isLid && !(before && after)) slots.underlines.push({ ...stretch, isWalled: Boolean(before ?? after) })
    }
  }
  return slots
}

const hasLid = (wall: Rule, horizontals: Rule[]) =>
  horizontals.some((rule) => near(middleY(rule), wall.top, SLACK.lid) && sharedWidth(rule, wall) > -TOUCH)

function cellOn(floor: Rule, before: Rule | undefined, after: Rule | undefined, horizontals: Rule[]): Cell | undefined {
  const walls = [before, after].filter((wall) => wall !== undefined)
  if (walls.length === 0) return undefined
  const wallTop = Math.max(...walls.map(({ top }) => top))
  const ceiling = best(
    horizontals.filter(
      (rule) =>
        middleY(rule) < floor.top - 1 &&
        sharedWidth(rule, floor) >= 0.85 * widthOf(floor) &&
        (widthOf(floor) < WIDE_FLOOR || sharedWidth(rule, floor) >= widthOf(floor) - SLACK.gap),
    ),
    (rule) => -rule.bottom,
  )
  const reachesCeiling = ceiling !== undefined && ceiling.bottom > wallTop - SLACK.ceiling
  if (walls.length === 1) {
    // The open side is a table's edge only if the line above ends there too, or runs on over a neighbour.
    const endsAlike =
      ceiling && (before ? near(ceiling.right, floor.right, SLACK.end) : near(ceiling.left, floor.left, SLACK.end))
    if (!reachesCeiling || !endsAlike) return undefined
  }
  // A wall that ends under some other line is the side of a neighbouring box.
  const isOthers = (wall: Rule) => !reachesCeiling && near(wall.top, wallTop, SLACK.lid) && hasLid(wall, horizontals)
  if (walls.some(isOthers)) return undefined
  const top = reachesCeiling ? ceiling.bottom : wallTop
  return {
    left: floor.left,
    right: floor.right,
    top,
    bottom: floor.top,
    walls: walls.length,
    isOpen: !reachesCeiling,
    wallHeight: Math.min(...walls.map(heightOf)),
  }
}

export const isAbove = (upper: Box, lower: Box) =>
  near(upper.bottom, lower.top, SLACK.corner) &&
  near(upper.left, lower.left, SLACK.corner) &&
  near(middleX(upper), middleX(lower), SLACK.corner)
