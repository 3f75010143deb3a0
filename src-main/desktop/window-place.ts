import { join } from 'node:path'
import { app, screen, type BrowserWindow } from 'electron'
import { z } from 'zod'
import { recall, remember } from '../platform/stored-format.ts'

const placeSchema = z.object({
  bounds: z.object({ x: z.int(), y: z.int(), width: z.int(), height: z.int() }),
  maximized: z.boolean(),
})
type Place = z.infer<typeof placeSchema>

const placeFile = () => join(app.getPath('userData'), 'place.json')

/** Where the window was last, moved onto a screen that is still there. */
export function lastPlace(): Place | undefined {
  const place = recall('windowPlace', placeFile(), placeSchema)
  if (!place) return undefined
  const { bounds } = place
  const area = screen.getDisplayMatching(bounds).workArea
  bounds.width = Math.min(bounds.width, area.width)
  bounds.height = Math.min(bounds.height, area.height)
  bounds.x = Math.max(area.x, Math.min(bounds.x, area.x + area.width - bounds.width))
  bounds.y = Math.max(area.y, Math.min(bounds.y, area.y + area.height - bounds.height))
  return place
}

export function rememberPlace(window: BrowserWindow): void {
  window.on('close', () => {
    remember('windowPlace', placeFile(), { bounds: window.getNormalBounds(), maximized: window.isMaximized() })
  })
}
