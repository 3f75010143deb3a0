/** A text or a buffer, cut at these offsets. */
export function inPieces(whole, cuts: number[]) {
  const offsets = [0, ...cuts.toSorted((a, b) => a - b)]
  return offsets.map((start, index) => whole.slice(start, offsets[index + 1]))
}
