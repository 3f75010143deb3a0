import { isMoney } from '../../documents/common/amounts.ts'
import { EMAIL } from '../common/data-types.ts'
import { isDate, orderAskedBy } from '../../documents/common/dates.ts'
import { claimFieldName } from '../../common/names.ts'
import { anyWord, plainOf } from '../../documents/common/plain-words.ts'
import { isSkimmed, UNREAD } from '../../documents/text.ts'

export { dataTypeOf, suitsType } from '../common/data-types.ts'

// Lists of words run in the order English, German, French, Spanish, Italian, Portuguese, Dutch.

/** What forms ask for. */
const ASKED = [
  'names? date address signature number no\\. (tele)?phone e_mail city state zip code title',
  '(vor|nach|familien|geburts|firmen)name ~datum ~anschrift ~adresse unterschrift ~nummer ~nr telefon (wohn|geburts)?ort plz postleitzahl',
  '(pre)?nom numero n° courriel',
  'nombre apellidos? fecha direccion telefono correo ciudad codigo',
  '(cog)?nome ^data indirizzo citta codice',
  'endereco morada assinatura telefone cidade',
  '~naam ~adres handtekening telefoon woonplaats postcode',
].join(' ')
const FIELD_WORDS = anyWord(
  ASKED,
  'dated dates addresses signatures numbers codes fax country tel strasse beruf land ville pays pais firma paese straat',
)
/** Articles and "de" are left out, since names and streets have them too. */
const FORM_WORDS = anyWord(
  ASKED,
  'amount total type section part form page description instructions? information if of the or and for your? see yes use only',
  '~betrag summe seite angaben? bitte oder und fur wenn falls ihre? siehe nur ja nein',
  'montant veuillez votre vos vous ou pour oui',
  'importe pagina usted para',
  'importo totale oppure',
  'valor preencher nao',
  'bedrag totaal uw voor indien nee',
)
/** A line that was only skimmed counts as this many words. */
const LONG_LINE = 15
const YES_OR_NO = anyWord('^(yes|no|n/a|ja|nein|oui|non|si|sim|nao|nee)(?=$|\\s*\\()')
const ITEM_NUMBER = /^\W?(\d{1,2}[a-z]?[.)]|\(?[a-z]\)|[a-z]\.)\s*\p{L}/iu
const INITIALS = /^(\p{Lu}\.\s?){2,3}\p{Lu}\p{L}+$/u
const NUMBER = /^[-+($€£]*\d[\d\s,./()-]*%?$/

export const wordCount = (text: string) =>
  isSkimmed(text) ? LONG_LINE : (text.match(/\S*[\p{L}\p{N}]\S*/gu)?.length ?? 0)

export const asksForMore = (text: string) => /[:$€£►▶>#]\s*$/.test(text)

/** A form explains itself in brackets, often in italics that pass for handwriting. */
export const isAside = (text: string) => /^\W?\(\p{L}|^[^(]*\p{L}{2}\.?\)\W?$/u.test(text)

const HERE = anyWord('here hier ici aqui qui')

/** "Sign here", or the half of it that has a line of its own. */
export const pointsAtAPlace = (text: string) => wordCount(text) <= 2 && HERE.test(plainOf(text))

const JOINING_WORD = anyWord('(or|and|of|the|for|to|oder|und|des|der|ou|et|de|du|y|o|e|di|van|en)$')

/** It stops in the middle of a phrase, so the next line finishes it. */
export const breaksOff = (text: string) => /\p{L}[,/&-]$/u.test(text) || JOINING_WORD.test(plainOf(text))

export const isNumbered = (text: string) => /^(\d{1,2}[a-z]?[.)]|\(.{1,2}\))(\s|$)/i.test(text)

/** A few words that ask for something, though no colon follows. */
export const namesAField = (text: string) =>
  FIELD_WORDS.test(plainOf(text)) && text.split(' ').length <= 4 && !isSkimmed(text) && !/\d{3}/.test(text)

/** The option that a tick box's label is, when it says nothing without its question: "Yes", "Nein" or "M". */
export function bareOption(label: string): string | undefined {
  const option = /^(n\/a|\p{L}+)(?:$|\s*\()/iu.exec(label)?.[1]
  return option && (option.length <= 2 || YES_OR_NO.test(plainOf(option))) ? option : undefined
}

const SUMS = anyWord(
  '(sub|grand)?_totals? balance amount_(due|paid|payable) (please|to)_pay (net|gross)_(amount|pay) carried_forward',
  '~summe gesamt(betrag|preis)? (rechnungs|end|netto|brutto|zahl)betrag zu_zahlen ubertrag',
  'montante?_(ht|ttc|du) a_payer solde',
  'a_pagar base_imponible suma',
  '(sub)?totale imponibile da_pagare',
  '(sub|eind)?totaal~ te_betalen',
  '小計~ 合計~',
)
/** What is added to a sum or set against it. These name goods too, so they count only with nothing but qualifiers. */
const ADDITIONS = anyWord(
  'tax(es)? vat [cis]?gst [hp]st shipping handling freight postage delivery discount tip gratuity deposit advance paid',
  'cash change rounding net gross',
  'mwst ust ~steuer netto brutto versand~ rabatt skonto trinkgeld bar ruckgeld gegeben',
  'tva taxes? remise acompte especes rendu',
  'iva impuestos? descuento envio propina efectivo cambio',
  'imposta sconto spedizione contanti resto',
  'impostos? desconto frete troco',
  'btw korting verzendkosten',
)
const QUALIFIERS = anyWord(
  'sales state local county city amount rate due fees? charges? costs? less plus and at of incl~ excl~ tendered',
  'zzgl inkl enthaltene gesetzl~ betrag montant de importe importo valor bedrag \\p{L}',
)
const everywhere = (pattern: RegExp) => new RegExp(pattern, 'gu')

/** How many words a text has beside those of `pattern` and their qualifiers. Without any of them, infinitely many. */
function wordsBeside(pattern: RegExp, text: string): number {
  const plain = plainOf(text).replace(/(?<=\b\p{L})\.(?=\p{L}\b)|(?<=\p{sc=Han}) /gu, '')
  if (!pattern.test(plain)) return Infinity
  const rest = plain.replace(everywhere(pattern), ' ').replace(everywhere(QUALIFIERS), ' ')
  return rest.match(/\p{L}+/gu)?.length ?? 0
}

/** Names a sum of other lines, such as a subtotal or the balance due. */
export const isSumLabel = (text: string) => wordsBeside(SUMS, text) <= 2

/** Names any line under a list: a sum, or the tax, the discount or the shipping. */
export const isTotalLabel = (text: string) => isSumLabel(text) || wordsBeside(ADDITIONS, text) === 0

/** Above 0 when a text reads like an answer, and below when it reads like the form's own print. */
export function answerScore(text: string): number {
  const characters = text.replace(/[^\p{L}\p{N}]/gu, '')
  if (EMAIL.test(text) || isDate(text) || (characters.length >= 3 && (NUMBER.test(text) || isMoney(text)))) return 2
  if (/^n\/a$/i.test(text)) return 0
  if (characters.length <= 2 || /^\d+[a-z]$/i.test(characters)) return -1.5
  const words = isSkimmed(text) ? LONG_LINE : text.split(/\s+/).length
  const faults = [
    [/[:?]$/.test(text), 2],
    [pointsAtAPlace(text), 2],
    [ITEM_NUMBER.test(text) && !INITIALS.test(text), 1.5],
    [/[()]/.test(text), 1.5],
    [FORM_WORDS.test(plainOf(text)), 1.5],
    [/\p{L}['’]s \p{Lu}{2}/u.test(text), 1.5],
    [words >= 5, 1],
    [words >= 9, 1],
    [/^\p{Ll}/u.test(text), 0.5],
    [!/\p{Ll}/u.test(text), 0.5],
  ] as const
  return faults.reduce((score, [applies, weight]) => score - (applies ? weight : 0), 0)
}

const INSTRUCTION = anyWord(
  '^(see|if|please|enter|do_not|print|include|attach|check|for_example|e_g)',
  '^(siehe|bitte|falls|wenn|z_b|voir|veuillez|si|vease|vedi|se|veja|zie|indien)',
)
/** An aside or a further sentence of this many words explains the label, and is not part of it. */
const EXPLAINS_FROM = 4
const explains = (text: string) =>
  !orderAskedBy(text) &&
  (INSTRUCTION.test(plainOf(text)) || (text.match(/\S*\p{L}\S*/gu) ?? []).length >= EXPLAINS_FROM)
/** A short word before a full stop may be an abbreviation, and is taken for one unless an instruction follows. */
const SENTENCE_END = /(?:(?<=\p{Ll}{4}|\)|\p{Lu}\p{Ll}{3})\.|(?<=\?))\s+(?=\p{Lu})|\.\s+(?=(?:See|If|Enter|Please)\b)/gu
const LEADING_NUMBER =
  /^(\d{1,2}[a-zA-Z]?[.)]\s*|(\d{1,2}\.?[a-z]?\.?|\(?[a-z]\)|\(\d{1,2}\)|[a-z]\.?)\s+)(?=\p{Lu}[\p{L}-])/u
const COUNTED = anyWord(
  '^\\d+_(hours?|days?|weeks?|months?|years?|stunden|tage|wochen|monate|jahre|jours|mois|ans|dias)',
)

/** As a person would name the field: without its item number, its instructions, and what leads to the blank. */
export function tidyLabel(text: string): string {
  const trimmed = (part: string) => part.replace(/^[^\p{L}\p{N}($€£]+|[\s:►▶>_|,-]+$/gu, '').replace(/\s+/g, ' ')
  const whole = trimmed(text.replace(new RegExp(`\\S*${UNREAD}`, 'g'), '…').replace(/(\s*[._]){3,}/g, ' '))
  const bare = COUNTED.test(plainOf(whole)) ? whole : whole.replace(LEADING_NUMBER, '')
  // An aside often ends its sentence, so it leaves a mark until the sentences are parted.
  const marked = bare.replace(/\s*\(((?:[^()]|\([^()]*\))*)(\)|$)/g, (all, aside: string) =>
    explains(aside) ? '()' : all,
  )
  const end = [...marked.matchAll(SENTENCE_END), ...marked.matchAll(/(?<=\(\))\s+(?=\p{Lu})/gu)]
    .sort((a, b) => a.index - b.index)
    .find(({ index, 0: stop }) => explains(marked.slice(index + stop.length)))
  const label = trimmed(marked.slice(0, end?.index).replace(/\(\)(\.$)?/g, ''))
  return /\p{L}{2}/u.test(label) ? label : whole
}

/** Gives each a name that no other has. */
export function namer(): (label: string) => string {
  const taken = new Set<string>()
  return (label) => {
    const bare = label.replace(/^\W?(\d{1,2}[a-z]?[.)]?|\(?[a-z]\))\s+(?=\p{L})/iu, '')
    const words = (text: string) =>
      text
        .replace(/['’]/g, '')
        .match(/[\p{L}\p{M}\p{N}]+/gu)
        ?.slice(0, 7)
        .join('_')
    // However long the question, the name keeps the option that ends it.
    const [, question = bare, option] = /^(.*[?:]) (\S{1,3}|[Nn]ein)$/.exec(bare) ?? []
    const stem = [words(question.replace(/\([^)]{12,}\)?/g, '')) ?? words(question) ?? 'Field', option && words(option)]
      .filter(Boolean)
      .join('_')
    return claimFieldName(stem, taken)
  }
}
