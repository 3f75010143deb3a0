import {
  PDFBool,
  PDFHexString,
  PDFName,
  rgb,
  StandardFonts,
  type PDFDocument,
  type PDFFont,
  type PDFPage,
} from '@cantoo/pdf-lib'
import { claimFieldName } from '../../common/names.ts'
import type { Field } from '../../contract/forms.ts'

/** In points, from the bottom left. */
export interface Area {
  x: number
  y: number
  width: number
  height: number
}

const [PAPER, INK] = [rgb(1, 1, 1), rgb(0, 0, 0)]
/** In points. */
const TEXT_SIZE = { least: 4, most: 11 }
const TALL_FIELD = 30
/** A field with a greatest length and cells of this width is a comb. */
const PITCH = { least: 6.5, most: 28 }

/** Adds fields to a PDF. The order in which they are added is the order of the Tab key. */
export class PdfFields {
  private readonly names = new Set<string>()
  private readonly characters: Set<number>

  private constructor(
    private readonly pdf: PDFDocument,
    private readonly font: PDFFont,
  ) {
    this.characters = new Set(font.getCharacterSet())
  }

  static async of(pdf: PDFDocument): Promise<PdfFields> {
    const font = await pdf.embedFont(StandardFonts.Helvetica)
    // A viewer draws what is typed later with this.
    pdf.getForm().acroForm.dict.set(PDFName.of('DR'), pdf.context.obj({ Font: { [font.name]: font.ref } }))
    return new PdfFields(pdf, font)
  }

  add(field: Field, page: PDFPage, area: Area): void {
    // A dot would make it the child of another field.
    const name = claimFieldName(field.name.replaceAll('.', '_'), this.names)
    const { value, label, rules } = field
    const added =
      typeof value === 'boolean'
        ? this.tickBox(name, value, page, area)
        : this.textField(name, value, field, page, area)
    added.acroField.dict.set(PDFName.of('TU'), PDFHexString.fromText(label || field.name))
    if (rules?.required) added.enableRequired()
  }

  private tickBox(name: string, isTicked: boolean, page: PDFPage, area: Area) {
    const box = this.pdf.getForm().createCheckBox(name)
    // A tick on the paper must be covered, or it would stay when the box is cleared.
    const cover = isTicked
      ? { backgroundColor: PAPER, borderWidth: 0.6 }
      : { backgroundColor: undefined, borderWidth: 0 }
    box.addToPage(page, { ...area, ...cover, borderColor: isTicked ? INK : undefined })
    if (isTicked) box.check()
    return box
  }

  private textField(
    name: string,
    value: string,
    { expected_length, expected_data_type }: Field,
    page: PDFPage,
    area: Area,
  ) {
    const { font } = this
    const form = this.pdf.getForm()
    const field = form.createTextField(name)
    const pitch = area.width / (expected_length ?? 1)
    const hasCells = expected_length !== null && expected_length > 1 && pitch >= PITCH.least && pitch <= PITCH.most
    const text = hasCells && value.length > expected_length ? value.replace(/\s/g, '') : value
    const fits = expected_length !== null && text.length <= expected_length
    if (fits) field.setMaxLength(expected_length)
    if (fits && hasCells) field.enableCombing()
    else if (area.height > TALL_FIELD || text.includes('\n')) field.enableMultiline()

    // A signature stays as it is on the paper. Any other writing is covered by its value.
    const shown =
      expected_data_type === 'signature' ? '' : [...text].map((character) => this.drawable(character)).join('')
    field.addToPage(page, {
      ...area,
      font,
      borderWidth: 0,
      borderColor: undefined,
      backgroundColor: shown ? PAPER : undefined,
    })
    field.setText(shown)
    field.setFontSize(this.sizeFor(shown, area, field.isMultiline()))
    field.updateAppearances(font)
    field.acroField.setValue(PDFHexString.fromText(text))
    // The viewer has fonts for the letters that Helvetica lacks.
    if (shown && shown !== text) form.acroForm.dict.set(PDFName.of('NeedAppearances'), PDFBool.True)
    return field
  }

  private drawable(character: string): string {
    const forms = [character, character.normalize('NFKD').charAt(0)]
    return character === '\n' ? character : (forms.find((form) => this.characters.has(form.codePointAt(0) ?? 0)) ?? '?')
  }

  private sizeFor(text: string, { width, height }: Area, isMultiline: boolean): number {
    const lengths = text.split('\n').map((line) => this.font.widthOfTextAtSize(line, 1))
    const fits = (size: number) => {
      const lines = lengths.reduce(
        (sum, length) => sum + Math.max(1, Math.ceil((1.1 * length * size) / (width - 2))),
        0,
      )
      return isMultiline ? 1.2 * size * lines <= height - 2 : size <= height && (lengths[0] ?? 0) * size <= width - 2
    }
    let size = TEXT_SIZE.most
    while (size > TEXT_SIZE.least && !fits(size)) size -= 0.5
    return size
  }
}
