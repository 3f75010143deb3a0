import startVips from 'wasm-vips'
import type { Gray } from '../image/gray.ts'

export type Vips = Awaited<ReturnType<typeof startVips>>
export type VipsImage = InstanceType<Vips['Image']>

let loading: Promise<Vips> | undefined

export function loadVips(): Promise<Vips> {
  const quiet = () => {}
  // Its own threads would print their warnings past `printErr`.
  const preRun = (module: { ENV: Record<string, string> }) => void (module.ENV.VIPS_WARNING = '0')
  return (loading ??= startVips({ dynamicLibraries: [], print: quiet, printErr: quiet, preRun }).then((vips) => {
    // Pages are already read side by side.
    vips.concurrency(1)
    vips.Cache.max(0)
    vips.blockUntrusted(true)
    return vips
  }))
}

/** Images live outside the garbage collector's sight. Those passed to `own` are freed at the end. */
export function withImages<Result>(work: (own: (image: VipsImage) => VipsImage) => Result): Result {
  const owned: VipsImage[] = []
  try {
    return work((image) => (owned.push(image), image))
  } finally {
    for (const image of owned) image.delete()
  }
}

export async function jpegOf({ width, height, pixels }: Gray): Promise<Uint8Array> {
  const vips = await loadVips()
  return withImages((own) =>
    own(vips.Image.newFromMemory(pixels, width, height, 1, vips.BandFormat.uchar)).jpegsaveBuffer({ Q: 85 }),
  )
}
