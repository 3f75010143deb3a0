// What a piece of text is likely to be, by its words and its face.
import { anyWord, plainOf } from '../../documents/common/plain-words.ts'
import { quantile, widthOf } from '../../documents/geometry.ts'
import { isHandwritten, strokeOf } from '../../documents/handwriting.ts'
import type { Line } from '../../documents/text.ts'
import { answerScore, isTotalLabel, namesAField, wordCount } from '../fields/wording.ts'

/** What follows these is the form talking to its reader. */
const REMARK = anyWord(
  '^(note|notice|n_b|important|caution|warning|examples?|e_g|instructions?|reminder|tip|caveat|privacy~|authority|disclosure)',
  '^(step|part|section|table|figure|appendix)_[\\divx]+',
  '^(hinweis|wichtig|achtung|beispiel|remarque|exemple|nota|importante|ejemplo|esempio|avvertenza|exemplo|let_op|voorbeeld)',
)
const SPEAKS_TO_READER = anyWord(
  'you your please must should shall if see check enter complete provide sie ihre? bitte vous votre veuillez usted favor u uw',
)
/** A form's own number, edition and approval are printed on every copy. */
const IMPRINT = anyWord(
  'omb form formular formulaire vordruck rev revised revision edition version expires expiration approved approval',
  'burden cat nsn page seite pagina',
)
const ADDRESSES = anyWord(
  '^(to|from|re|cc|attn|attention|subject|(bill|ship|sold|deliver|invoice|remit|pay)(ed|ped)?_to|\\p{L}+_by|customer|client|vendor|supplier)\\W*$',
  '^(an|von|betreff|kunde|lieferant|objet|fournisseur|cliente|proveedor|fornitore|aan|van|klant)\\W*$',
)

export const isFigure = (text: string) => answerScore(text) >= 2
export const isProse = (text: string) => wordCount(text) >= 7
export const speaksToReader = (text: string) => SPEAKS_TO_READER.test(plainOf(text))
export const isImprint = (text: string) => IMPRINT.test(plainOf(text))
export const isRemark = (text: string) => REMARK.test(plainOf(text))
export const endsInColon = ({ text }: Line) => /\p{L}.*:\s*[$€£]?$/u.test(text)

/** From 3 for a few words and a colon, down to 0 for any short text. Nothing for what cannot be a label. */
export function labelScore(line: Line): number | undefined {
  const { text } = line
  const words = wordCount(text)
  if (!/\p{L}{2}|\p{L}.*[:#]$|\p{sc=Han}/u.test(text) || isRemark(text)) return undefined
  if (endsInColon(line)) return words <= 6 ? 3 : 1.5
  if (isFigure(text) || words > 12 || isHandwritten(line)) return undefined
  if (ADDRESSES.test(plainOf(text))) return words > 1 ? 2.5 : 1.7
  if (/[?#=]$/.test(text) || namesAField(text) || isTotalLabel(text)) return 1.7
  return words <= 7 && !/\d{3}|,$/.test(text) ? (words <= 4 ? 0.3 : 0) : undefined
}

/** How a line is set, as logarithms, so that a difference is a ratio. */
export interface Face {
  size: number
  pitch: number
  stroke: number
}

export function faceOf(line: Line): Face {
  return {
    size: Math.log(line.size),
    pitch: Math.log(widthOf(line) / Math.max(1, line.text.length - 0.3)),
    stroke: Math.log(strokeOf(line) || 1),
  }
}

export const usualFace = (lines: Line[]): Face => {
  const middle = (key: keyof Face) =>
    quantile(
      lines.map((line) => faceOf(line)[key]),
      0.5,
    )
  return { size: middle('size'), pitch: middle('pitch'), stroke: middle('stroke') }
}

export const faceDistance = (a: Face, b: Face) =>
  Math.abs(a.size - b.size) + Math.abs(a.pitch - b.pitch) + Math.abs(a.stroke - b.stroke)

export const isCapitals = ({ text }: Line) => /\p{Lu}{2}/u.test(text) && !/\p{Ll}{2}/u.test(text)
