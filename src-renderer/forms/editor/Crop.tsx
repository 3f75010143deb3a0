import { useEffect, useRef } from 'react'
import type { FormPage } from '../../../src-main/contract/forms.ts'
import type { Row } from './drafts.ts'
import styles from './FieldTable.module.css'
import { usePicture } from './pictures.ts'
import { rectOf, type Rect } from './upright.ts'
import { writtenPart } from './written-part.ts'

const MARGIN = 7
const TICK_MARGIN = 10

/** The part of the page from which a value was read. */
export function Crop({ id, row: { box, page: number, value }, page }: { id: string; row: Row; page?: FormPage }) {
  const canvas = useRef<HTMLCanvasElement>(null)
  const { picture } = usePicture(id, number, page)
  const isTick = typeof value === 'boolean'
  useEffect(() => {
    if (!picture || !page || !canvas.current) return
    const whole = rectOf(box, page)
    // A few words in a box as wide as the page would be too small to read.
    const part = isTick ? undefined : writtenPart(draw(picture, whole, canvas.current))
    const { x, y, width, height } = part ? { ...part, x: whole.x + part.x, y: whole.y + part.y } : whole
    const margin = isTick ? TICK_MARGIN : MARGIN
    draw(
      picture,
      { x: x - margin, y: y - margin, width: width + 2 * margin, height: height + 2 * margin },
      canvas.current,
    )
    // Pages are read at 200 dots to the inch, which is larger than a row needs.
    canvas.current.style.maxWidth = `${canvas.current.width * 0.62}px`
  }, [picture, page, box, isTick])
  return (
    <div className={styles.crop}>{picture && <canvas ref={canvas} role="img" aria-label="As it is on the page" />}</div>
  )
}

function draw(picture: ImageBitmap, { x, y, width, height }: Rect, canvas: HTMLCanvasElement): ImageData | undefined {
  canvas.width = Math.max(1, width)
  canvas.height = Math.max(1, height)
  const context = canvas.getContext('2d', { willReadFrequently: true, alpha: false })
  context?.drawImage(picture, -Math.round(x), -Math.round(y))
  return context?.getImageData(0, 0, canvas.width, canvas.height)
}
