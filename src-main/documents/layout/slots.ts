import { best, heightOf, middleX, middleY, near, sharedWidth, widthOf, type Box } from '../geometry.ts'
import type { Rule } from './rules.ts'

const TOUCH = 6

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
    const rising = touching.filter((wall) => wall.top < floor.top - 14).sort((a, b) => a.left - b.left)
    // Among full walls, one that is dotted or stops short only divides a field, as between dollars and cents.
    const full = rising.filter((wall) => !wall.isDotted && (hasLid(wall, horizontals) || heightOf(wall) > 70))
    const isDivider = (wall: Rule) => {
      const [before, after] = [full.findLast(({ left }) => left < wall.left), full.find(({ left }) => left > wall.left)]
      return before && after && after.left - before.left < 700
    }
    const walls = rising.filter((wall) => full.includes(wall) || !isDivider(wall))
    const posts: (Rule | undefined)[] = [undefined, ...walls, undefined]
    for (let index = 1; index < posts.length; index++) {
      const [before, after] = [posts[index - 1], posts[index]]
      const stretch = { ...floor, left: before?.right ?? floor.left, right: after?.left ?? floor.right }
      if (widthOf(stretch) < (before && after ? 12 : 30)) continue
      const cell = cellOn(stretch, before, after, horizontals)
      const isLid = touching.some((wall) => !rising.includes(wall) && sharedWidth(wall, stretch) > -TOUCH)
      if (cell) slots.cells.push(cell)
      else if (!isLid && !(before && after)) slots.underlines.push({ ...stretch, isWalled: Boolean(before ?? after) })
    }
  }
  return slots
}

const hasLid = (wall: Rule, horizontals: Rule[]) =>
  horizontals.some((rule) => near(middleY(rule), wall.top, 8) && sharedWidth(rule, wall) > -TOUCH)

function cellOn(floor: Rule, before: Rule | undefined, after: Rule | undefined, horizontals: Rule[]): Cell | undefined {
  const walls = [before, after].filter((wall) => wall !== undefined)
  if (walls.length === 0) return undefined
  const wallTop = Math.max(...walls.map(({ top }) => top))
  const ceiling = best(
    horizontals.filter(
      (rule) =>
        middleY(rule) < floor.top - 1 &&
        sharedWidth(rule, floor) >= 0.85 * widthOf(floor) &&
        (widthOf(floor) < 200 || sharedWidth(rule, floor) >= widthOf(floor) - 30),
    ),
    (rule) => -rule.bottom,
  )
  const reachesCeiling = ceiling !== undefined && ceiling.bottom > wallTop - 20
  if (walls.length === 1) {
    // The open side is a table's edge only if the line above ends there too, or runs on over a neighbour.
    const endsAlike = ceiling && (before ? near(ceiling.right, floor.right, 16) : near(ceiling.left, floor.left, 16))
    if (!reachesCeiling || !endsAlike) return undefined
  }
  // A wall that ends under some other line is the side of a neighbouring box.
  const isOthers = (wall: Rule) => !reachesCeiling && near(wall.top, wallTop, 8) && hasLid(wall, horizontals)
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
  near(upper.bottom, lower.top, 9) && near(upper.left, lower.left, 9) && near(middleX(upper), middleX(lower), 9)
