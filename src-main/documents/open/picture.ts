import { InputError } from '../../contract/errors.ts'
import { formLimits } from '../../contract/forms.ts'
import { DPI } from '../geometry.ts'
import type { FormDocument } from './document.ts'
import { loadVips, withImages, type VipsImage } from './vips.ts'

const LOADERS = /^(png|jpeg|tiff|webp)load/
/** Between A4 and US Letter, for a picture that does not say how large its page is. */
const USUAL_WIDTH_INCHES = 8.4
const LONGEST_SIDE = 25 * DPI

export async function openPicture(bytes: Buffer, name: string): Promise<FormDocument> {
  const vips = await loadVips()
  const damaged = () =>
    new InputError('damaged-file', `${name} is damaged or cut short.`, 'Scan, save or download it again.')
  const wrongType = () =>
    new InputError('wrong-type', `${name} is not a PDF, PNG, JPEG, TIFF or WebP file.`, 'Save it as one of those.')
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

  return {
    pageCount,
    close() {},
    page: (index) =>
      withImages((own) => {
        let image = own(load(index > 0 ? { page: index } : {}))
        if (image.width * image.height > formLimits.megapixels * 1e6) {
          const message = `${name} is ${image.width} × ${image.height} pixels, and the limit is ${formLimits.megapixels} million.`
          throw new InputError('too-many-pixels', message, 'Scan it at 600 dpi or less.')
        }
        try {
          image = own(image.colourspace('b-w'))
          if (image.hasAlpha()) image = own(image.flatten({ background: 255 }))
          const [across, down] = scaleOf(image)
          if (Math.abs(across - 1) > 0.04 || Math.abs(down - 1) > 0.04)
            image = own(image.resize(across, { vscale: down }))
          image = own(own(own(image.extractBand(0)).cast('uchar')).autorot())
          const pixels = image.writeToMemory() as Uint8Array
          return {
            image: { width: image.width, height: image.height, pixels },
            isDrawn: false,
            characters: [],
            widgets: [],
          }
        } catch {
          throw damaged()
        }
      }),
  }
}

/** A scanner's resolution is believed. Cameras and screens write 72 or 96, whatever they show. */
function scaleOf({ width, height, xres, yres }: VipsImage): [number, number] {
  const [across, down] = [xres * 25.4, yres * 25.4]
  const inches = Math.min(width / across, height / down)
  const isStated = across >= 140 && inches >= 1 && inches <= 12.5
  const usual = (USUAL_WIDTH_INCHES * DPI) / Math.max(Math.min(width, height), Math.max(width, height) / 1.7)
  // A fax has fewer rows than columns to the inch.
  const scale: [number, number] = isStated ? [DPI / across, DPI / down] : [usual, usual]
  const excess = Math.max(1, (width * scale[0]) / LONGEST_SIDE, (height * scale[1]) / LONGEST_SIDE)
  return [scale[0] / excess, scale[1] / excess]
}
