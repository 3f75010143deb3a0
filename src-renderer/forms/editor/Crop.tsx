import { useQuery } from '@tanstack/react-query'
import { useMemo, type CSSProperties } from 'react'
import { rectOf, type Rect } from '../../../src-main/documents/common/flat-page.ts'
import type { Field, FormPage } from '../../../src-main/contract/forms.ts'
import styles from './FieldTable.module.css'
import { pictureQuery } from './pictures.ts'
import { ScaledPicture } from './ScaledPicture.tsx'

const MARGIN = 8

interface CropProps {
  id: string
  of: Pick<Field, 'box' | 'page'> & Partial<Pick<Field, 'value'>>
  page?: FormPage
}

/** The part of the page from which a value was read. */
export function Crop({ id, of: { box, page: number, value }, page }: CropProps) {
  const { data: picture } = useQuery(pictureQuery(id, number, page))
  const isTick = typeof value === 'boolean'
  const part = useMemo(() => {
    if (!picture || !page) return undefined
    const whole = rectOf(box, page)
    // A few words in a box as wide as the page would be too small to read.
    const written = isTick ? undefined : inkBounds(pixelsOf(picture, whole))
    const { x, y, width, height } = written ? { ...written, x: whole.x + written.x, y: whole.y + written.y } : whole
    return { x: x - MARGIN, y: y - MARGIN, width: width + 2 * MARGIN, height: height + 2 * MARGIN }
  }, [picture, page, box, isTick])
  const size = { '--width': part?.width, '--height': part?.height } as CSSProperties
  return (
    <div className={styles.crop}>
      {picture && part && <ScaledPicture picture={picture} part={part} label="As it is on the page" style={size} />}
    </div>
  )
}

function pixelsOf(picture: ImageBitmap, { x, y, width, height }: Rect): ImageData | undefined {
  const canvas = new OffscreenCanvas(Math.ceil(width), Math.ceil(height))
  const context = canvas.getContext('2d', { willReadFrequently: true })
  context?.drawImage(picture, -Math.round(x), -Math.round(y))
  return context?.getImageData(0, 0, canvas.width, canvas.height)
}

/** The box's own outline lies within this of its edge. */
const BORDER_WIDTH = 4
const MIN_INK_HEIGHT = 12

/** Where the ink is in a grey picture of a box, ruled lines apart. Undefined when there is next to none. */
function inkBounds(image?: Pick<ImageData, 'width' | 'height' | 'data'>): Rect | undefined {
  if (!image) return undefined
  const { width, height, data } = image
  let sum = 0
  for (let index = 0; index < data.length; index += 4) sum += data[index] ?? 0
  const inkBelow = (0.68 * sum) / (width * height)

  let [left, top, right, bottom] = [width, height, 0, 0]
  for (let y = BORDER_WIDTH; y < height - BORDER_WIDTH; y++) {
    let [first, last, count] = [width, 0, 0]
    for (let x = BORDER_WIDTH; x < width - BORDER_WIDTH; x++) {
      if ((data[4 * (y * width + x)] ?? 255) >= inkBelow) continue
      first = Math.min(first, x)
      last = x
      count++
    }
    if (count < 2 || count > 0.6 * width) continue
    ;[left, top, right, bottom] = [Math.min(left, first), Math.min(top, y), Math.max(right, last + 1), y + 1]
  }
  return bottom - top >= MIN_INK_HEIGHT ? { x: left, y: top, width: right - left, height: bottom - top } : undefined
}
