/** Pages are opened at this resolution. */
export const DPI = 200
/** In pixels. A longer page is opened at a lower resolution. */
export const LONGEST_SIDE = 25 * DPI

/** How much to enlarge a page that does not say how large it is: to a width between those of A4 and US Letter. */
export function usualScale({ width, height }: { width: number; height: number }): number {
  return (8.4 * DPI) / Math.max(Math.min(width, height), Math.max(width, height) / 1.7)
}

/** One text height: how tall the capitals of ordinary print are, in the pixels of a flat page. Lengths are given in it. */
export const TEXT = 20

/** `right` and `bottom` are just outside. */
export interface Box {
  left: number
  top: number
  right: number
  bottom: number
}

export const widthOf = (box: Box) => box.right - box.left
export const heightOf = (box: Box) => box.bottom - box.top
export const areaOf = (box: Box) => widthOf(box) * heightOf(box)
export const middleX = (box: Box) => (box.left + box.right) / 2
export const middleY = (box: Box) => (box.top + box.bottom) / 2

/** Negative when there is a gap. */
export const sharedWidth = (a: Box, b: Box) => Math.min(a.right, b.right) - Math.max(a.left, b.left)
export const sharedHeight = (a: Box, b: Box) => Math.min(a.bottom, b.bottom) - Math.max(a.top, b.top)
export const sharedArea = (a: Box, b: Box) => Math.max(0, sharedWidth(a, b)) * Math.max(0, sharedHeight(a, b))

export function holdsMiddle(outer: Box, inner: Box): boolean {
  const [x, y] = [middleX(inner), middleY(inner)]
  return x >= outer.left && x <= outer.right && y >= outer.top && y <= outer.bottom
}

export function grown({ left, top, right, bottom }: Box, x: number, y = x): Box {
  return { left: left - x, top: top - y, right: right + x, bottom: bottom + y }
}

export function around(boxes: readonly Box[]): Box {
  let [left, top, right, bottom] = [Infinity, Infinity, -Infinity, -Infinity]
  for (const box of boxes) {
    left = Math.min(left, box.left)
    top = Math.min(top, box.top)
    right = Math.max(right, box.right)
    bottom = Math.max(bottom, box.bottom)
  }
  return { left, top, right, bottom }
}

export const edgesOf = ({ left, top, right, bottom }: Box): Box => ({ left, top, right, bottom })
export const flipped = (box: Box): Box => ({ left: box.top, top: box.left, right: box.bottom, bottom: box.right })
export const near = (a: number, b: number, tolerance: number) => Math.abs(a - b) <= tolerance

export function quantile(values: readonly number[], share: number): number {
  return values.toSorted((a, b) => a - b)[Math.min(values.length - 1, Math.floor(values.length * share))] ?? 0
}

/** The item with the lowest cost. */
export function best<Item>(items: readonly Item[], cost: (item: Item) => number): Item | undefined {
  let [found, lowest]: [Item | undefined, number] = [undefined, Infinity]
  for (const item of items) {
    const price = cost(item)
    if (price < lowest) [found, lowest] = [item, price]
  }
  return found
}

/** Splits a list wherever an item does not belong with the group before it. */
export function chains<Item>(
  items: readonly Item[],
  belongs: (item: Item, last: Item, chain: Item[]) => boolean,
): Item[][] {
  const all: Item[][] = []
  for (const item of items) {
    const chain = all.at(-1)
    const last = chain?.at(-1)
    if (chain && last !== undefined && belongs(item, last, chain)) chain.push(item)
    else all.push([item])
  }
  return all
}
