import type { Box } from '../geometry.ts'
import type { Gray } from './gray.ts'

/** Pixels `start` up to `end` of row `line`. */
export interface Run {
  line: number
  start: number
  end: number
}

export interface Blob extends Box {
  area: number
  runs: Run[]
}

export function runsOf({ width, height, pixels }: Gray, level: number, minLength = 1): Run[] {
  const runs: Run[] = []
  for (let line = 0; line < height; line++) {
    const row = line * width
    for (let x = 0; x < width; x++) {
      if ((pixels[row + x] ?? 0) < level) continue
      const start = x
      while (x < width && (pixels[row + x] ?? 0) >= level) x++
      if (x - start >= minLength) runs.push({ line, start, end: x })
    }
  }
  return runs
}

/** Joins the runs that touch. They must be in reading order. */
export function blobsOf(runs: readonly Run[]): Blob[] {
  const parents = Int32Array.from(runs, (_, index) => index)
  const rootOf = (index: number): number => {
    while (parents[index] !== index) index = parents[index] = parents[parents[index] ?? 0] ?? 0
    return index
  }
  let first = 0
  runs.forEach((run, index) => {
    const isPast = (other?: Run) =>
      other && (other.line < run.line - 1 || (other.line < run.line && other.end < run.start))
    while (isPast(runs[first])) first++
    for (
      let above = first, other = runs[above];
      other && other.line < run.line && other.start <= run.end;
      other = runs[++above]
    ) {
      parents[rootOf(above)] = rootOf(index)
    }
  })

  const blobs = new Map<number, Blob>()
  runs.forEach((run, index) => {
    const root = rootOf(index)
    const blob = blobs.get(root) ?? { left: run.start, top: run.line, right: run.end, bottom: 0, area: 0, runs: [] }
    blob.left = Math.min(blob.left, run.start)
    blob.right = Math.max(blob.right, run.end)
    blob.bottom = run.line + 1
    blob.area += run.end - run.start
    blob.runs.push(run)
    blobs.set(root, blob)
  })
  return [...blobs.values()]
}
