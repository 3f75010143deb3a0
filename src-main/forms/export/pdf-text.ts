import {
  beginText,
  endText,
  PDFHexString,
  PDFString,
  setFontAndSize,
  setTextMatrix,
  setTextRenderingMode,
  showText,
  TextRenderingMode,
  type PDFDocument,
  type PDFPage,
  type PDFRef,
} from '@cantoo/pdf-lib'
import type { Area } from './pdf-fields.ts'

/** Of every character, in the font's size. */
const ADVANCE = 0.5
const hex = (code: number) => code.toString(16).padStart(4, '0')

/** Text that can be searched and copied, and is not seen. Its font has no shapes, and so serves every script. */
export class HiddenText {
  private font?: PDFRef

  constructor(private readonly pdf: PDFDocument) {}

  write(page: PDFPage, words: (Area & { text: string })[]): void {
    const font = page.node.newFontDictionary('Hidden', (this.font ??= this.addFont()))
    page.pushOperators(beginText(), setTextRenderingMode(TextRenderingMode.Invisible), setFontAndSize(font, 1))
    for (const { text, x, y, width, height } of words) {
      const codes = `${text} `.split('').map((unit) => hex(unit.charCodeAt(0)))
      const matrix = setTextMatrix(width / (ADVANCE * text.length), 0, 0, height, x, y + 0.2 * height)
      page.pushOperators(matrix, showText(PDFHexString.of(codes.join(''))))
    }
    page.pushOperators(endText())
  }

  private addFont(): PDFRef {
    const { context } = this.pdf
    // A range may differ only in its last byte, and a list may hold only a hundred.
    const ranges = Array.from({ length: 256 }, (_, high) => {
      return `1 beginbfrange <${hex(high * 256)}> <${hex(high * 256 + 255)}> <${hex(high * 256)}> endbfrange`
    })
    const toUnicode = [
      '/CIDInit /ProcSet findresource begin 12 dict begin begincmap /CMapName /Hidden def /CMapType 2 def',
      '1 begincodespacerange <0000> <ffff> endcodespacerange',
      ...ranges,
      'endcmap CMapName currentdict /CMap defineresource pop end end',
    ]
    const metrics = {
      Flags: 4,
      FontBBox: [0, -200, 500, 800],
      ItalicAngle: 0,
      Ascent: 800,
      Descent: -200,
      CapHeight: 800,
      StemV: 80,
    }
    const characters = context.obj({
      Type: 'Font',
      Subtype: 'CIDFontType2',
      BaseFont: 'Arial',
      CIDSystemInfo: { Registry: PDFString.of('Adobe'), Ordering: PDFString.of('Identity'), Supplement: 0 },
      FontDescriptor: context.register(context.obj({ Type: 'FontDescriptor', FontName: 'Arial', ...metrics })),
      DW: 1000 * ADVANCE,
    })
    return context.register(
      context.obj({
        Type: 'Font',
        Subtype: 'Type0',
        BaseFont: 'Arial',
        Encoding: 'Identity-H',
        DescendantFonts: [context.register(characters)],
        ToUnicode: context.register(context.flateStream(toUnicode.join('\n'))),
      }),
    )
  }
}
