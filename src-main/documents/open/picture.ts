import { InputError } from '../../contract/errors.ts'
import type { Size } from '../common/flat-page.ts'
import { formLimits } from '../../contract/forms.ts'
import { DPI, LONGEST_SIDE, usualScale } from '../geometry.ts'
import { grayOf } from '../image/colour.ts'
import type { Gray } from '../image/gray.ts'
import type { FormDocument, SourcePage } from './document.ts'
import { loadVips, withImages, type Vips } from './vips.ts'

const LOADERS = /^(png|jpeg|tiff|webp)load/
const HEIC_BRANDS = /^ftyp(heic|heix|hevc|hevx|mif1|msf1)$/
/** A picture that is within this share of the size that is wanted is not resized. */
const NEAR_ENOUGH = 0.04
/** A picture that is to shrink to less than this share is smoothed first, or thin lines would break up. */
const LEAST_SHARE = 0.7
const MOST_PIXELS_KEPT = 36e6

/** The decoder's published types leave out the sizes and `dispose`. */
type HeicPictures = (Size & { decode(): Promise<Size & { data: Uint8ClampedArray }> })[] & { dispose(): void }

interface Decoded {
  original: Gray
  /** Across and down, as the file states it. */
  dpi: [number, number]
}

export async function openPicture(bytes: Buffer, name: string): Promise<FormDocument> {
  const vips = await loadVips()
  if (HEIC_BRANDS.test(bytes.toString('latin1', 4, 12))) {
    const original = await decodeHeic(bytes, name)
    return { pageCount: 1, close() {}, page: () => pageOf(vips, { original, dpi: [0, 0] }) }
  }
  const damaged = () =>
    new InputError('damaged-file', `${name} is damaged or cut short.`, 'Scan, save or download it again.')
  const wrongType = () =>
    new InputError(
      'wrong-type',
      `${name} is not a PDF, PNG, JPEG, HEIC, TIFF or WebP file.`,
      'Save it as one of those.',
    )
  const load = (options: object) => {
    try {
      return vips.Image.newFromBuffer(bytes, '', { fail_on: 'truncated', ...options })
    } catch (error) {
      throw /not in a known format|blocked/.test(String((error as Error).message)) ? wrongType() : damaged()
    }
  }
  const pageCount = withImages((own) => {
    const header = own(load({}))
    const loader = header.getString('vips-loader')
    if (!LOADERS.test(loader)) throw wrongType()
    return loader.startsWith('tiff') && header.getTypeof('n-pages') ? header.getInt('n-pages') : 1
  })

  function decode(index: number): Decoded {
    return withImages((own) => {
      let image = own(load(index > 0 ? { page: index } : {}))
      checkPixels(image, name)
      try {
        const isTurned = image.getTypeof('orientation') !== 0 && image.getInt('orientation') > 4
        const dpi: [number, number] = [image.xres * 25.4, image.yres * 25.4]
        image = own(image.colourspace(image.bands < 3 ? 'b-w' : 'srgb'))
        if (image.hasAlpha()) image = own(image.flatten({ background: 255 }))
        // Colour takes three times the memory, and no page needs so many pixels.
        const shrink = Math.ceil(Math.sqrt((image.width * image.height) / MOST_PIXELS_KEPT))
        if (shrink > 1) image = own(image.shrink(shrink, shrink))
        image = own(own(image.cast('uchar')).autorot())
        const { width, height, bands } = image
        const pixels = image.writeToMemory() as Uint8Array
        const [across, down] = isTurned ? [dpi[1], dpi[0]] : dpi
        return {
          original: bands < 3 ? { width, height, pixels } : grayOf(pixels, width, height, bands),
          dpi: [across / shrink, down / shrink],
        }
      } catch {
        throw damaged()
      }
    })
  }
  const jpeg = (index: number) =>
    withImages((own) => {
      const image = own(own(load(index > 0 ? { page: index } : {})).colourspace('srgb'))
      const opaque = image.hasAlpha() ? own(image.flatten({ background: 255 })) : image
      return own(opaque.autorot()).jpegsaveBuffer({ Q: 85, keep: 'none' })
    })
  return { pageCount, jpeg, close() {}, page: (index) => pageOf(vips, decode(index)) }
}

function checkPixels({ width, height }: Size, name: string): void {
  if (width * height <= formLimits.megapixels * 1e6) return
  const message = `${name} is ${width} × ${height} pixels, and the limit is ${formLimits.megapixels} million.`
  throw new InputError('too-many-pixels', message, 'Scan it at 600 dpi or less.')
}

/** The first picture of the file, which the decoder turns as the file says. */
async function decodeHeic(bytes: Buffer, name: string): Promise<Gray> {
  const { default: decode } = await import('heic-decode')
  const damaged = (): never => {
    throw new InputError('damaged-file', `${name} is damaged or cut short.`, 'Export the photo again, or as a JPEG.')
  }
  const pictures = (await decode.all({ buffer: bytes }).catch(damaged)) as HeicPictures
  try {
    const first = pictures[0] ?? damaged()
    checkPixels(first, name)
    const { data, width, height } = await first.decode().catch(damaged)
    return grayOf(data, width, height, 4)
  } finally {
    pictures.dispose()
  }
}

function pageOf(vips: Vips, { original, dpi }: Decoded): SourcePage {
  function resized(across: number, down: number): Gray {
    return withImages((own) => {
      const whole = own(
        vips.Image.newFromMemory(original.pixels, original.width, original.height, 1, vips.BandFormat.uchar),
      )
      const image = own(whole.resize(across, { vscale: down }))
      return { width: image.width, height: image.height, pixels: image.writeToMemory() as Uint8Array }
    })
  }
  const [across, down] = scaleOf(original, dpi)
  const isNear = Math.abs(across - 1) <= NEAR_ENOUGH && Math.abs(down - 1) <= NEAR_ENOUGH
  const image = isNear ? original : resized(across, down)
  function atScale(scale: number): Gray {
    const wanted = [(scale * image.width) / original.width, (scale * image.height) / original.height] as const
    return wanted.every((share) => share >= LEAST_SHARE && share <= 1 + NEAR_ENOUGH) ? original : resized(...wanted)
  }
  return { image, isDrawn: false, characters: [], widgets: [], annotations: [], atScale }
}

/** A scanner's resolution is believed. Cameras and screens write 72 or 96, whatever they show. */
function scaleOf({ width, height }: Size, [across, down]: Decoded['dpi']): [number, number] {
  const inches = Math.min(width / across, height / down)
  const isStated = across >= 140 && inches >= 1 && inches <= 12.5
  const usual = usualScale({ width, height })
  // A fax has fewer rows than columns to the inch.
  const scale: [number, number] = isStated ? [DPI / across, DPI / down] : [usual, usual]
  const excess = Math.max(1, (width * scale[0]) / LONGEST_SIDE, (height * scale[1]) / LONGEST_SIDE)
  return [scale[0] / excess, scale[1] / excess]
}
