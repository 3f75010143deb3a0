import { useMemo, type CSSProperties } from 'react'
import { rectOf, type Rect } from '../../../src-main/contract/flat-page.ts'
import type { Field, FormPage } from '../../../src-main/contract/forms.ts'
import styles from './FieldTable.module.css'
import { usePicture } from './pictures.ts'
import { Scaled } from './Scaled.tsx'
import { writtenPart } from './written-part.ts'

const MARGIN = 8

interface CropProps {
  id: string
  of: Pick<Field, 'box' | 'page'> & Partial<Pick<Field, 'value'>>
  page?: FormPage
}

/** The part of the page from which a value was read. */
export function Crop({ id, of: { box, page: number, value }, page }: CropProps) {
  const { picture } = usePicture(id, number, page)
  const isTick = typeof value === 'boolean'
  const part = useMemo(() => {
    if (!picture || !page) return undefined
    const whole = rectOf(box, page)
    // A few words in a box as wide as the page would be too small to read.
    const written = isTick ? undefined : writtenPart(pixelsOf(picture, whole))
    const { x, y, width, height } = written ? { ...written, x: whole.x + written.x, y: whole.y + written.y } : whole
    return { x: x - MARGIN, y: y - MARGIN, width: width + 2 * MARGIN, height: height + 2 * MARGIN }
  }, [picture, page, box, isTick])
  const size = { '--width': part?.width, '--height': part?.height } as CSSProperties
  return (
    <div className={styles.crop}>
      {picture && part && <Scaled picture={picture} part={part} label="As it is on the page" style={size} />}
    </div>
  )
}

function pixelsOf(picture: ImageBitmap, { x, y, width, height }: Rect): ImageData | undefined {
  const canvas = new OffscreenCanvas(Math.ceil(width), Math.ceil(height))
  const context = canvas.getContext('2d', { willReadFrequently: true })
  context?.drawImage(picture, -Math.round(x), -Math.round(y))
  return context?.getImageData(0, 0, canvas.width, canvas.height)
}
