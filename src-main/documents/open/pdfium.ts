import { readFile } from 'node:fs/promises'
import { createRequire } from 'node:module'
import { init, type WrappedPdfiumModule } from '@embedpdf/pdfium'

/** The package's types name these and leave them untyped. */
interface Callbacks {
  addFunction(callback: (...numbers: number[]) => number, signature: string): number
  removeFunction(pointer: number): void
}

type Frequent =
  | `FPDFText_${'GetUnicode' | 'GetLooseCharBox' | 'HasUnicodeMapError'}`
  | 'FPDF_PageToDevice'
  | 'FPDFPage_GetObject'
  | 'FPDFPageObj_GetType'

/** PDFium's C API, with the few ways that we reach into its memory. */
export class Pdfium {
  /** Room for the numbers that a call writes back. */
  readonly scratch: number

  private constructor(readonly api: WrappedPdfiumModule) {
    this.scratch = this.allocate(64)
  }

  private static loading?: Promise<Pdfium>

  static load(): Promise<Pdfium> {
    return (Pdfium.loading ??= (async () => {
      const wasmBinary = await readFile(createRequire(import.meta.url).resolve('@embedpdf/pdfium/pdfium.wasm'))
      const api = await init({ wasmBinary })
      api.PDFiumExt_Init()
      return new Pdfium(api)
    })())
  }

  /** Ask afresh each time: the memory moves when it grows. */
  get bytes(): Uint8Array {
    return (this.api.pdfium as unknown as { HEAPU8: Uint8Array }).HEAPU8
  }

  /** For calls with only numbers that are made very often, since `api` wraps each in checks and conversions. */
  get direct(): Record<Frequent, (...numbers: number[]) => number> {
    return this.api.pdfium.wasmExports as unknown as Pdfium['direct']
  }

  allocate(size: number): number {
    return this.api.pdfium.wasmExports.malloc(size)
  }

  free(pointer: number): void {
    this.api.pdfium.wasmExports.free(pointer)
  }

  /** An `FPDF_FILEACCESS`, through which PDFium asks for the parts of a file that it needs. */
  fileAccess(file: { size: number; read(into: Uint8Array, position: number): number }): {
    pointer: number
    free(): void
  } {
    const pdfium = this.api.pdfium as unknown as Callbacks
    const getBlock = pdfium.addFunction((_: number, position: number, buffer: number, length: number) => {
      try {
        return Number(file.read(this.bytes.subarray(buffer, buffer + length), position) === length)
      } catch {
        // An exception must not unwind PDFium, which reports a failed read by itself.
        return 0
      }
    }, 'iiiii')
    const pointer = this.allocate(12)
    new Uint32Array(this.bytes.buffer, pointer, 3).set([file.size, getBlock, 0])
    const free = () => {
      pdfium.removeFunction(getBlock)
      this.free(pointer)
    }
    return { pointer, free }
  }

  numbers(type: typeof Float64Array | typeof Float32Array | typeof Int32Array, count: number): number[] {
    return [...new type(this.bytes.slice(this.scratch, this.scratch + count * type.BYTES_PER_ELEMENT).buffer)]
  }

  /** For calls that give the length when asked with no buffer, and then fill one with UTF-16. */
  text(get: (buffer: number, length: number) => number): string {
    const length = get(0, 0)
    if (length <= 2) return ''
    const buffer = this.allocate(length)
    get(buffer, length)
    const text = Buffer.from(this.bytes.subarray(buffer, buffer + length - 2)).toString('utf16le')
    this.free(buffer)
    return text
  }
}
