import { amountReadings, hasCurrency, isMoney } from '../../documents/common/amounts.ts'
import { dateReadings, isDate, orderAskedBy } from '../../documents/common/dates.ts'
import type { DataType } from '../../contract/forms.ts'
import { anyWord, plainOf } from '../../documents/common/plain-words.ts'

// Lists of words run in the order English, German, French, Spanish, Italian, Portuguese, Dutch.

export const EMAIL = /^[^\s@]+@[^\s@]+\.\p{L}{2,}$/u
const PHONE = /^(\+\d[\d\s()./-]{7,}|\(\d{3}\)\s?\d{3}[\s.-]\d{4}|\d{3}([.-])\d{3}\2\d{4})$/

const EMAIL_WORDS = anyWord('e_mail~ courriel correo_electronico posta_elettronica correio_eletronico')
/** "Data" alone is Italian or Portuguese, but English within a phrase. */
const DATE_WORDS = anyWord(
  'dated? dob birth_(date|day) ~datum geburtstag geboren echeance nee?_le fecha vencimiento scadenza vencimento',
  '^data$ data_(d[aeio]|del~|documento|fattura|nascita|emiss~|ordine)',
)
const STARTS_OR_ENDS_WITH_DATE = /^\W*(\w{1,3}\W+)?date\b|\b(date of|dated|dob|birth ?date)\b|\bdate\W*$/
/** "Firma" alone is a company in German. */
const SIGNATURE_WORDS = anyWord(
  'signature signed sign_here ~unterschrift~ firma_(del?|di|della) [ye]\\sfirma firmado assinatura handtekening',
)
const PHONE_WORDS = anyWord(
  '(tele|cell)?phone fax facsimile mobile tel ~telefon~ telefax fax(nummer|nr) ~rufnummer handy~ mobil(nummer)?',
  'telecopie movil celular cellulare telemovel telefoon~ mobiel',
)
const MONEY_WORDS = anyWord(
  'amounts? (sub)?totals? wages? salary income price costs? fees? balance proceeds gain charges? tax vat gst tip discount',
  '~betrag ~summe ~preis ~kosten ~gebuhr(en)? ~gehalt ~lohn ~einkommen ~einnahmen ~miete gesamt netto brutto mwst ust ~steuer',
  'montant prix salaire revenus? solde cout frais tva ttc ht remise',
  'importe monto precio salario sueldo ingresos saldo coste iva descuento',
  'importo (sub)?totale prezzo stipendio reddito costo imponibile imposta sconto',
  'valor montante preco rendimento imposto desconto',
  '~bedrag ~prijs ~totaal salaris inkomen btw korting',
)
const TEXT_WORDS = anyWord(
  'names? street address description (vor|nach|familien|geburts|firmen)name ~strasse ~anschrift ~adresse ~beschreibung',
  'bezeichnung (pre)?nom rue designation nombre(?!_d) apellidos? calle direccion descripcion (cog)?nome indirizzo',
  'descrizione endereco morada descricao ~naam straat adres omschrijving',
  'city town ort wohnort stadt ville ciudad localidad citta cidade localidade (woon)?plaats',
)
const NUMBER_WORDS = anyWord(
  'number ssn zip age year quantity qty how_many no\\.',
  '~nummer ~nr plz postleitzahl anzahl menge jahr',
  'numero n° code_postal quantite qte annee nombre_d[e]? cantidad cant edad ano codigo_postal quantita q_ta anno',
  'quantidade qtde? idade cep aantal leeftijd jaar',
)
/** These name a thing by its number, so that "Tax ID" and "Total number of pages" are no amounts. */
const IDENTIFIER_WORDS = anyWord(
  'id identification number no\\. no$ code ref reference year sku iban account reg registration status type',
  '~nummer ~nr idnr ~klasse numero n° codigo codice partita referencia',
)

function typeAskedBy(label: string): DataType | undefined {
  const plain = plainOf(label).trim()
  if (EMAIL_WORDS.test(plain)) return 'email'
  // The century is printed, and the blank takes the rest of the year.
  if (/\b(19|20)$/.test(plain)) return 'numeric'
  if (STARTS_OR_ENDS_WITH_DATE.test(plain) || orderAskedBy(label)) return 'date'
  if (SIGNATURE_WORDS.test(plain)) return 'signature'
  if (PHONE_WORDS.test(plain)) return 'phone'
  if (DATE_WORDS.test(plain)) return 'date'
  if (/\p{Sc}/u.test(plain)) return 'currency'
  const [money, identifier] = [MONEY_WORDS.exec(plain), IDENTIFIER_WORDS.exec(plain.replace('#', ' number '))]
  // Far behind, such a word only explains: "Total amount from the account".
  if (money && (!identifier || identifier.index > money.index + money[0].length + 3)) return 'currency'
  if (TEXT_WORDS.test(plain)) return 'string'
  if (NUMBER_WORDS.test(plain) || /#|\bEIN\b/.test(label)) return 'numeric'
  return undefined
}

function typeShownBy(value: string): DataType | undefined {
  if (EMAIL.test(value)) return 'email'
  if (isDate(value)) return 'date'
  if (isMoney(value)) return 'currency'
  return PHONE.test(value) ? 'phone' : undefined
}

/** By the label, in seven languages, and by the value where the label says nothing. */
export function dataTypeOf(label: string, value: string): DataType {
  const [asked, shown] = [typeAskedBy(label), typeShownBy(value)]
  // A word such as "fee" only hints, as in "Fee paid on".
  if (asked === 'currency' && shown === 'date') return 'date'
  if (asked) return asked
  // A code may look like a date or an amount.
  const isCode = IDENTIFIER_WORDS.test(plainOf(label)) && !hasCurrency(value) && shown !== 'email'
  return (isCode ? undefined : shown) ?? (/^\d+$/.test(value) ? 'numeric' : 'string')
}

const NO_ANSWER = anyWord('^(n/?a|none|nil|unknown|keine?|entfallt|neant|aucune?|ningun[oa]|nessun[oa]|nenhuma?|geen)$')
/** A part of a date in a blank of its own, a month and year, or a day and month. */
const PART_OF_DATE = /^(\d{1,2}|\d{4}|\d{1,2}\s?[/.-]\s?(\d{1,2}|\d{4})\.?)$/
/** A letter that OCR takes a digit for, among digits. */
const LETTER_FOR_DIGIT = /\d[OoIl|]+\d|^[Ool|]\d+$|^\d+[Ool|]$/

/** Whether a value is well formed for its type. One that is not was misread, or is worth a look anyway. */
export function suitsType(type: DataType, written: string): boolean {
  const value = written.trim()
  if (NO_ANSWER.test(plainOf(value))) return true
  switch (type) {
    case 'email':
      return EMAIL.test(value)
    case 'date':
      return PART_OF_DATE.test(value) || [value, `1 ${value}`].some((text) => dateReadings(text).length > 0)
    case 'currency':
      return /^\d+$/.test(value) || amountReadings(value.replace(/\s*(%|CR|DR)$/, '')).length > 0
    case 'phone':
      return /^\+?[\d\s()./-]{3,}((x|ext\.?)\s*\d+)?$/i.test(value) && value.replace(/\D/g, '').length <= 20
    case 'numeric':
      return /\d/.test(value) && !LETTER_FOR_DIGIT.test(value)
    default:
      return true
  }
}

const QUANTITY_WORDS = anyWord(
  'quantity qty how_many number_of hours days age count units anzahl menge stunden quantite qte nombre_d[e]? heures',
  'cantidad cant unid horas quantita q_ta ore quantidade qt(de?)? aantal uren',
)

/** Its numbers are counted and summed, unlike a postcode's or an account's. */
export const isQuantity = (label: string) => QUANTITY_WORDS.test(plainOf(label))
