export type Point = [x: number, y: number]

/** From the top left, clockwise. */
export type Corners = [Point, Point, Point, Point]

/** How one plane is seen on another: a 3 × 3 matrix, row by row. */
export type Projection = readonly [number, number, number, number, number, number, number, number, number]

export function project([a, b, c, d, e, f, g, h, i]: Projection, x: number, y: number): Point {
  const depth = g * x + h * y + i
  return [(a * x + b * y + c) / depth, (d * x + e * y + f) / depth]
}

export function inverse([a, b, c, d, e, f, g, h, i]: Projection): Projection {
  const [p, q, r] = [e * i - f * h, f * g - d * i, d * h - e * g]
  return [p, c * h - b * i, b * f - c * e, q, a * i - c * g, c * d - a * f, r, b * g - a * h, a * e - b * d]
}

/** The same projection, onto a picture that is so many times as wide and as tall. */
export function enlarged([a, b, c, d, e, f, g, h, i]: Projection, across: number, down = across): Projection {
  return [a * across, b * across, c * across, d * down, e * down, f * down, g, h, i]
}

/** Takes the corners of a rectangle of this size, whose top left is at 0, to `corners`. */
export function ontoCorners(width: number, height: number, corners: Corners): Projection {
  const [[x0, y0], [x1, y1], [x2, y2], [x3, y3]] = corners
  const [bentX, bentY] = [x0 - x1 + x2 - x3, y0 - y1 + y2 - y3]
  const span = (x1 - x2) * (y3 - y2) - (x3 - x2) * (y1 - y2)
  const g = (bentX * (y3 - y2) - (x3 - x2) * bentY) / span
  const h = ((x1 - x2) * bentY - bentX * (y1 - y2)) / span
  const [a, b, d, e] = [x1 - x0 + g * x1, x3 - x0 + h * x3, y1 - y0 + g * y1, y3 - y0 + h * y3]
  return [a / width, b / height, x0, d / width, e / height, y0, g / width, h / height, 1]
}

/** Solves linear equations, each a row of its factors and then its result. Gives nothing if they have no one answer. */
export function solve(equations: readonly (readonly number[])[]): number[] | undefined {
  let rows = equations.map((row) => [...row])
  for (let column = 0; column < rows.length; column++) {
    const sizeOf = (row: number[]) => Math.abs(row[column] ?? 0)
    const pivot = rows.slice(column).reduce((a, b) => (sizeOf(b) > sizeOf(a) ? b : a))
    if (!(sizeOf(pivot) > 1e-12)) return undefined
    const unit = pivot.map((value) => value / (pivot[column] ?? 1))
    rows = rows
      .filter((row) => row !== pivot)
      .map((row) => row.map((value, index) => value - (row[column] ?? 0) * (unit[index] ?? 0)))
      .toSpliced(column, 0, unit)
  }
  return rows.map((row) => row.at(-1) ?? 0)
}
