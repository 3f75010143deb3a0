import type { Rect } from '../../../src-main/documents/common/flat-page.ts'
import { useEffect, useRef, type CSSProperties } from 'react'

interface ScaledPictureProps {
  picture: ImageBitmap
  /** All of it, when not given. */
  part?: Rect
  label: string
  style?: CSSProperties
}

/** Draws at the size that CSS gives it. A large canvas shrunk by CSS would lose thin strokes. */
export function ScaledPicture({ picture, part, label, style }: ScaledPictureProps) {
  const canvas = useRef<HTMLCanvasElement>(null)
  useEffect(() => {
    const element = canvas.current
    if (!element) return
    const { x, y, width, height } = part ?? { x: 0, y: 0, width: picture.width, height: picture.height }
    const observer = new ResizeObserver(() => {
      const scale = Math.min(1, (element.clientWidth * devicePixelRatio) / width)
      element.width = Math.max(1, Math.round(width * scale))
      element.height = Math.max(1, Math.round(height * scale))
      const context = element.getContext('2d')
      if (!context) return
      context.imageSmoothingQuality = 'high'
      context.drawImage(picture, x, y, width, height, 0, 0, element.width, element.height)
    })
    observer.observe(element)
    return () => observer.disconnect()
  }, [picture, part])
  return <canvas ref={canvas} role="img" aria-label={label} style={style} />
}
