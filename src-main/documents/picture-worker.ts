// Turns one image, or a page of a PDF, into a JPEG that every provider takes.
import { parentPort, workerData } from 'node:worker_threads'
import { toProblem } from '../contract/errors.ts'
import { formLimits } from '../contract/forms.ts'
import type { FittedPicture } from './fit-picture.ts'
import { loadVips, withImages } from './open/vips.ts'

/** Providers scale down anything larger, or refuse it. */
const LONGEST_SIDE = 1568
const WRONG_TYPE = 'The file is not a PDF, or a PNG, JPEG, WebP, GIF or TIFF image.'

async function fit(bytes: Uint8Array): Promise<FittedPicture> {
  const vips = await loadVips()
  try {
    return withImages((own) => {
      const header = own(vips.Image.newFromBuffer(bytes))
      if (!/^(png|jpeg|webp|gif|tiff)load/.test(header.getString('vips-loader'))) return { fault: WRONG_TYPE }
      const { width, height } = own(header.autorot())
      if (width * height > formLimits.megapixels * 1e6) {
        return { fault: `The image is ${width} × ${height} pixels, and the limit is ${formLimits.megapixels} million.` }
      }
      const options = { height: LONGEST_SIDE, size: 'down', option_string: 'fail_on=truncated' }
      let image = own(own(vips.Image.thumbnailBuffer(bytes, LONGEST_SIDE, options)).colourspace('srgb'))
      if (image.hasAlpha()) image = own(image.flatten({ background: 255 }))
      // A photo's metadata says where it was taken.
      const jpeg = image.jpegsaveBuffer({ Q: 85, keep: 'none' })
      return { jpeg, original: { width, height }, shown: { width: image.width, height: image.height } }
    })
  } catch (error) {
    const isUnknown = bytes.length === 0 || /not in a known format|blocked/.test(String((error as Error).message))
    return { fault: isUnknown ? WRONG_TYPE : 'The image is damaged or cut short.' }
  }
}

async function fitPage(bytes: Buffer, page: number): Promise<FittedPicture> {
  const document = await (await import('./open/pdf.ts')).openPdf(bytes, 'The file')
  const { pageCount } = document
  const image = page <= pageCount ? document.colours?.(page - 1) : undefined
  if (!image) return { fault: `Its last page is ${pageCount}.` }
  const [vips, { width, height, pixels }] = [await loadVips(), image]
  const colours = vips.Image.newFromMemory(pixels, width, height, 4, vips.BandFormat.uchar).extractBand(0, { n: 3 })
  const small = colours
    .copy({ interpretation: 'srgb' })
    .thumbnailImage(LONGEST_SIDE, { height: LONGEST_SIDE, size: 'down' })
  return {
    jpeg: small.jpegsaveBuffer({ Q: 85 }),
    original: { width, height },
    shown: { width: small.width, height: small.height },
    pageCount,
  }
}

const { bytes, page } = workerData as { bytes: Uint8Array; page: number }
const file = Buffer.from(bytes)
const fitting = file.subarray(0, 1024).includes('%PDF-') ? fitPage(file, page) : fit(bytes)
parentPort?.postMessage(await fitting.catch((error: unknown) => ({ fault: toProblem(error).message })))
