import { readFile } from 'node:fs/promises'
import { BotyardError } from '../../contract/errors.ts'
import { widthOf, type Box } from '../geometry.ts'
import { blobsOf, runsOf } from '../image/blobs.ts'
import { blank, type Gray } from '../image/gray.ts'
import type { Glyph, Ocr } from './ocr.ts'
import { openModel, type Model } from './runtime.ts'

const DETECTOR = {
  /** A flat page is reduced by this much, which leaves small print just large enough. */
  scale: 0.56,
  mostPixels: 2.5e6,
  /**
   * The model's memory goes with its input, so a page larger than A4 is shown in bands, with rows of context on either
   * side. Smaller bands would save more, but sort piles less well.
   */
  bandPixels: 1.25e6,
  context: 64,
  stride: 32,
  /** How sure the model must be of a pixel, and of a line's pixels on average. */
  pixelScore: 0.3,
  lineScore: 0.45,
  /** The model marks only the core of a line, which is grown by this much of its area over its outline. */
  growth: 1.5,
}
const RECOGNISER = { height: 48, leastWidth: 48, mostWidth: 3200, stride: 8 }
/** The time goes with the width, and print reads as well when each letter has two of the model's steps. */
const NARROWING = { letterWidth: 16.5, most: 0.6 }

const BLANK = 0
/** The model also knows Chinese and Japanese, whose simplest signs look like a dash, a cross or a box. */
const EAST_ASIAN = /[\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}\u3000-\u303f\u30fb\u30fc]/u
const SURELY_EAST_ASIAN = 90

export interface ModelFiles {
  detector: string
  recogniser: string
}

/** PP-OCRv6, which reads print and handwriting. Each model is opened when it is first needed. */
export async function loadPpOcr(files: ModelFiles): Promise<Ocr> {
  const alphabet = ['', ...alphabetOf(await readFile(files.recogniser)), ' ']
  const classesWhere = (isAllowed: (text: string) => boolean) =>
    Int32Array.from(alphabet.keys()).filter((index) => index === BLANK || isAllowed(alphabet[index] ?? ''))
  const [all, western] = [classesWhere(() => true), classesWhere((text) => !EAST_ASIAN.test(text))]
  let detector: Promise<Model> | undefined
  let recogniser: Promise<Model> | undefined

  return {
    sureFrom: 96,
    detect: async (page) => detect(await (detector ??= openModel(files.detector)), page),
    async recognise(line, { only, letters } = {}) {
      const { height, leastWidth, mostWidth, stride } = RECOGNISER
      const full = (line.width * height) / line.height
      const narrowed = Math.max(NARROWING.most * full, Math.min(full, NARROWING.letterWidth * (letters ?? Infinity)))
      const natural = Math.min(mostWidth, Math.max(stride, Math.round(narrowed)))
      const width = Math.max(leastWidth, Math.ceil(natural / stride) * stride)
      const model = await (recogniser ??= openModel(files.recogniser))
      const { data } = await model.run(tensorOf(line, natural, height, width), [1, 3, height, width])
      const step = (width / (data.length / alphabet.length)) * (line.width / natural)
      const decodeAs = (classes: Int32Array) => decode(data, alphabet, classes, step)
      if (only) return decodeAs(classesWhere((text) => only.includes(text)))
      const glyphs = decodeAs(all)
      const eastern = glyphs.filter(({ text }) => EAST_ASIAN.test(text))
      const sure = eastern.filter(({ confidence }) => confidence > SURELY_EAST_ASIAN)
      return eastern.length === 0 || sure.length >= 2 ? glyphs : decodeAs(western)
    },
  }
}

/** The characters that the recogniser knows. ONNX Runtime does not give a model's metadata to JavaScript. */
export function alphabetOf(model: Buffer): string[] {
  const key = Buffer.from('\n\tcharacter\x12')
  const found = model.lastIndexOf(key)
  if (found < 0) throw new BotyardError('ocr-models', 'The OCR model has no alphabet.', 'Get the models again.')
  let [place, length] = [found + key.length, 0]
  for (let shift = 0, byte = 0x80; byte & 0x80; shift += 7) {
    byte = model[place++] ?? 0
    length |= (byte & 0x7f) << shift
  }
  return model
    .toString('utf8', place, place + length)
    .replace(/\n$/, '')
    .split('\n')
}

async function detect(model: Model, page: Gray): Promise<Box[]> {
  const { stride, pixelScore, lineScore, growth } = DETECTOR
  const scale = Math.min(DETECTOR.scale, Math.sqrt(DETECTOR.mostPixels / (page.width * page.height)))
  const fitted = (length: number) => Math.max(1, Math.round((length * scale) / stride)) * stride
  const [width, height] = [fitted(page.width), fitted(page.height)]
  const data = await scoresByBand(model, tensorOf(page, width, height, width), width, height)
  const scores = blank(width, height)
  for (let index = 0; index < data.length; index++) scores.pixels[index] = (data[index] ?? 0) * 255
  const [across, down] = [page.width / width, page.height / height]
  return blobsOf(runsOf(scores, pixelScore * 255)).flatMap((core) => {
    let sum = 0
    for (const { line, start, end } of core.runs) for (let x = start; x < end; x++) sum += data[line * width + x] ?? 0
    const thickness = core.area / widthOf(core)
    if (sum / core.area < lineScore || thickness < 1.5) return []
    const margin = (growth * core.area) / (2 * (widthOf(core) + thickness))
    return {
      left: (core.left - margin) * across,
      top: (core.top - margin) * down,
      right: (core.right + margin) * across,
      bottom: (core.bottom + margin) * down,
    }
  })
}

async function scoresByBand(model: Model, tensor: Float32Array, width: number, height: number): Promise<Float32Array> {
  const { bandPixels, context, stride } = DETECTOR
  const rows = Math.ceil(height / Math.ceil((width * height) / bandPixels) / stride) * stride
  const scores = new Float32Array(width * height)
  for (let top = 0; top < height; top += rows) {
    const [first, last] = [Math.max(0, top - context), Math.min(height, top + rows + context)]
    const plane = tensor.subarray(first * width, last * width)
    const band = new Float32Array(3 * plane.length)
    for (let index = 0; index < 3; index++) band.set(plane, index * plane.length)
    const { data } = await model.run(band, [1, 3, last - first, width])
    scores.set(data.subarray((top - first) * width, (top - first + rows) * width), top * width)
  }
  return scores
}

/** Three like planes from -1 to 1, of the picture resized to `width` by `height`, and white up to `paddedWidth`. */
function tensorOf(image: Gray, width: number, height: number, paddedWidth: number): Float32Array {
  const plane = paddedWidth * height
  const tensor = new Float32Array(3 * plane).fill(1, 0, plane)
  const [columns, rows] = [weightsOf(image.width, width), weightsOf(image.height, height)]
  const mixed = new Float32Array(image.width)
  rows.forEach(({ first, weights }, y) => {
    mixed.fill(0)
    weights.forEach((weight, offset) => addRow(mixed, image.pixels, (first + offset) * image.width, weight))
    columns.forEach((column, x) => {
      let sum = 0
      for (let offset = 0; offset < column.weights.length; offset++)
        sum += (column.weights[offset] ?? 0) * (mixed[column.first + offset] ?? 0)
      tensor[y * paddedWidth + x] = sum / 127.5 - 1
    })
  })
  return tensor.copyWithin(plane, 0, plane).copyWithin(2 * plane, 0, plane)
}

function addRow(sums: Float32Array, pixels: Uint8Array, start: number, weight: number): void {
  for (let x = 0; x < sums.length; x++) sums[x] = (sums[x] ?? 0) + weight * (pixels[start + x] ?? 0)
}

/** A triangle filter, which is widened when reducing so that thin strokes are not skipped. */
function weightsOf(from: number, to: number): { first: number; weights: number[] }[] {
  const reach = Math.max(1, from / to)
  return Array.from({ length: to }, (_, index) => {
    const middle = ((index + 0.5) * from) / to - 0.5
    const [first, last] = [Math.max(0, Math.ceil(middle - reach)), Math.min(from - 1, Math.floor(middle + reach))]
    const weights: number[] = []
    for (let place = first; place <= last; place++) weights.push(1.001 - Math.abs(place - middle) / reach)
    const sum = weights.reduce((total, weight) => total + weight, 0)
    return { first, weights: weights.map((weight) => weight / sum) }
  })
}

/** CTC: the likeliest class of each step, without blanks and repeats. `step` is a step's width in the line. */
function decode(scores: Float32Array, alphabet: string[], classes: Int32Array, step: number): Glyph[] {
  const steps = Array.from({ length: scores.length / alphabet.length }, (_, index) => {
    const row = scores.subarray(index * alphabet.length, (index + 1) * alphabet.length)
    const silence = row[BLANK] ?? 0
    let [letter, score] = [BLANK, 0]
    // The scores add up to 1, so the search ends when too little is left. It starts with the last class, the space.
    for (let place = 0, left = 1 - silence; place < classes.length - 1 && left > Math.max(0.01, score); place++) {
      const candidate = classes[place || classes.length - 1] ?? 0
      const own = row[candidate] ?? 0
      if (own > score) [letter, score] = [candidate, own]
      left -= own
    }
    return { letter, score, chosen: score > silence ? letter : BLANK }
  })

  const glyphs: Glyph[] = []
  steps.forEach(({ chosen, score }, index) => {
    const last = glyphs.at(-1)
    if (chosen === BLANK) return
    if (last && chosen === steps[index - 1]?.chosen) {
      last.confidence = Math.max(last.confidence, 100 * score)
      last.right = (index + 1) * step
      return
    }
    const text = (alphabet[chosen] ?? '').replace(/[\uff01-\uff5e]/, (wide) => wide.normalize('NFKC'))
    glyphs.push({ text, confidence: 100 * score, left: index * step, right: (index + 1) * step })
  })
  // A character that nearly won may have been dropped, which the one beside it must show.
  steps.forEach(({ letter, score, chosen }, index) => {
    const isEcho = [steps[index - 1], steps[index + 1]].some((other) => other?.chosen === letter)
    if (chosen !== BLANK || isEcho || !/[\p{L}\p{N}]/u.test(alphabet[letter] ?? '')) return
    const inked = glyphs.filter(({ text }) => /[\p{L}\p{N}]/u.test(text))
    const beside = inked.findLast(({ left }) => left < index * step) ?? inked[0]
    if (beside) beside.confidence = Math.min(beside.confidence, 100 * (1 - score))
  })
  return glyphs
}
