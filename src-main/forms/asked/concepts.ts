// What people ask of invoices and receipts, and the labels under which it is printed.
import type { DataType } from '../../contract/forms.ts'
import { dataTypeOf } from '../common/data-types.ts'
import { anyWord, plainOf } from '../../documents/common/plain-words.ts'
import type { Shape } from './values.ts'

// Lists of words run in the order English, German, French, Spanish, Italian, Portuguese, Dutch.

export interface Concept {
  type: DataType
  shape: Shape
  /** Each with how surely it names this, from 0 to 1. Asking with one of 0.6 or more asks for this. */
  labels: [RegExp, number][]
  /** A label with any of these names something else. */
  not?: RegExp
  /** What a value of its shape is worth with no such label. */
  unlabelled?: number
}

const either = (words: string) => `(${words.split(' ').join('|')})`
const PAPER = either(
  'invoice inv bill receipt credit_note credit_memo document folio rechnungs? belegs? quittungs? gutschrifts? (kassen)?bon ' +
    'facture avoir ticket factura recibo documento fattura ricevuta scontrino fatura factuur',
)
const NUMBER = either('number num no nr nbr n° n id # nummer numero núm')
const OF = "((de|di|da|do|del|della|de_la|of|d'|van)_)?"
const numberOf = (thing: string) => `${thing}_${NUMBER} ${NUMBER}_${OF}${thing}`
const DATE = either('dated? datum fecha data')
const dateOf = (thing: string) => `${thing}_${DATE} ${DATE}_${OF}${thing}`
const ORDER = either('p_o purchase_order order bestell(ung)?s? auftrags? commande pedido ordine encomenda')
const DUE =
  'due pay(able)?_(by|before) fallig~ zahlbar_bis zahlungsziel echeance date_limite vencim~ vence scadenza verval~'
const TAX = 'tax(es)? vat [cis]?gst hst mwst ust ~steuer tva taxes? iva impuestos? imposta impostos? b_t_w 消費税~'
const WITH_TAX = 'inc inkl~ incl~ ttc brutto con_iva com_iva con_impuestos'
const BEFORE_TAX =
  'sub_total~ sous_total zwischensumme ~netto~ net(?!_a_payer|_to_pay|_payable) ht excl~ exkl~ ex before hors ' +
  'imponib~ iliquido sin_iva sem_iva subtotaal 小_計~'
const NO_TOTAL = anyWord(
  BEFORE_TAX,
  'discounts? savings? saved items? qty quantity points weight hours pages previous unpaid change tip rounding unit',
  'rabatt gegeben ruckgeld remise rendu descuento cambio sconto resto desconto troco korting prix_total gesamtpreis',
  `^(?!.*(?<!\\p{L})${either(WITH_TAX)}).*(?<!\\p{L})${either(TAX)}`,
)
const IDENTIFIER = 'number no nr n° id reg~ ~nummer numero partita code'

export const CONCEPTS = {
  dueDate: {
    type: 'date',
    shape: 'date',
    labels: [[anyWord(dateOf(either(DUE)), `(payment_)?${either(DUE)}`), 1]],
    not: anyWord('amount total balance'),
  },
  date: {
    type: 'date',
    shape: 'date',
    labels: [
      [
        anyWord(
          dateOf(PAPER),
          dateOf(either('issue billing ausstellungs emission emision emissione emissao expedicion')),
        ),
        1,
      ],
      [anyWord(DATE, 'issued(_on)? tax_point'), 0.85],
      [anyWord('vom du le del am on sent depart~'), 0.55],
    ],
    not: anyWord(
      DUE,
      'birth~ deliver~ ship~ period expir~ valid until liefer~ leistungs~ livraison entrega consegna lever~',
      ORDER,
    ),
    unlabelled: 0.35,
  },
  orderNumber: {
    type: 'string',
    shape: 'code',
    labels: [
      [anyWord(numberOf(ORDER)), 1],
      [anyWord(`${ORDER}(?=\\W*$)`), 0.8],
    ],
    not: anyWord(DATE, 'box'),
  },
  taxNumber: {
    type: 'string',
    shape: 'longCode',
    labels: [
      [
        anyWord(
          numberOf(either(TAX)),
          'vat_reg~(_no|_number)? ust_id~(_nr)? p(artita)?_iva nif cif nit gstin abn contribuinte',
        ),
        1,
      ],
    ],
  },
  number: {
    type: 'string',
    shape: 'code',
    labels: [
      [anyWord(numberOf(PAPER), `${PAPER}_ref(erence)?`), 1],
      [anyWord(`^\\W*((tax|sales|commercial|pro_forma|ihre|your)_)?${PAPER}(?=\\W*$)`), 0.8],
      [anyWord(`^\\W*${NUMBER}(?=\\W*$)`), 0.7],
      [anyWord(numberOf(either('order check trans~ tr')), '(our_)?ref(erence|erenz|erencia)?'), 0.4],
    ],
    not: anyWord(DATE, 'total amount to address'),
  },
  subtotal: {
    type: 'currency',
    shape: 'amount',
    labels: [[anyWord(BEFORE_TAX, '(total|montant)_ht base_imponible net_(amount|total) total_net'), 1]],
  },
  amountDue: {
    type: 'currency',
    shape: 'amount',
    labels: [
      [
        anyWord(
          '(amount|balance|total)_(due|payable) (please|to)_pay zu_zahlen~ zahlbetrag a_payer a_pagar da_pagare te_betalen',
        ),
        1,
      ],
      [anyWord('balance solde saldo'), 0.7],
    ],
    not: anyWord('previous'),
  },
  total: {
    type: 'currency',
    shape: 'amount',
    labels: [
      [
        anyWord(
          `(grand|invoice|order|gross)_total invoice_amount total_(amount|due|payable|to_pay|general|a_pagar|a_payer|factura) totale?_${either(WITH_TAX)}`,
          '(gesamt|rechnungs|end|brutto)(betrag|summe) (montante?|total)_ttc net_a_payer importe_total totale_(documento|fattura|complessivo|da_pagare)',
          'valor_total totaal_(bedrag|incl~|te_betalen) (eind|factuur)(totaal|bedrag)',
        ),
        1,
      ],
      [anyWord('totals? summe gesamt brutto totale totaal 合_計~'), 0.9],
      [
        anyWord(
          '(amount|balance)_(due|payable) (please|to)_pay zu_zahlen~ zahlbetrag a_payer a_pagar da_pagare te_betalen',
        ),
        0.75,
      ],
      [anyWord('amount(_paid)? betrag montant importe importo valor bedrag'), 0.6],
      [anyWord('paid balance payment'), 0.4],
    ],
    not: NO_TOTAL,
    unlabelled: 0.1,
  },
  tax: {
    type: 'currency',
    shape: 'amount',
    labels: [
      [anyWord(`(total|sales|montant|importe)_${either(TAX)} ${either(TAX)}_(amount|total|betrag)`), 1],
      [anyWord(TAX), 0.9],
    ],
    not: anyWord(IDENTIFIER, BEFORE_TAX, 'invoice', `(total~|~betrag|amount).*(?<!\\p{L})${either(WITH_TAX)}`),
  },
  tip: {
    type: 'currency',
    shape: 'amount',
    labels: [[anyWord('tip gratuity trinkgeld pourboire propina mancia gorjeta fooi'), 1]],
  },
  iban: { type: 'string', shape: 'longCode', labels: [[anyWord('iban'), 1]] },
  email: {
    type: 'email',
    shape: 'email',
    labels: [[anyWord('e_mail(_address)? courriel correo'), 1]],
    unlabelled: 0.4,
  },
  phone: {
    type: 'phone',
    shape: 'phone',
    labels: [[anyWord('(tele)?phone(_number)? tele? telefo+n~'), 1]],
    not: anyWord('fax'),
  },
  customer: {
    type: 'string',
    shape: 'text',
    labels: [
      [
        anyWord('(bill(ed)?|sold|invoice)_to customer(_name)? buyer kunde rechnungsempfanger cliente? facture_a klant'),
        1,
      ],
      [anyWord('^to(?=\\W*$)'), 0.55],
    ],
    not: anyWord(IDENTIFIER, 'copy service'),
  },
  supplier: {
    type: 'string',
    shape: 'text',
    labels: [
      [
        anyWord(
          '(supplier|vendor|seller|merchant|shop|store|sender)(_name)? sold_by lieferant fournisseur proveedor fornitore fornecedor leverancier',
        ),
        1,
      ],
      [anyWord('^from(?=\\W*$)'), 0.55],
    ],
    not: anyWord(IDENTIFIER, 'address'),
  },
} satisfies Record<string, Concept>

export const PAPER_WORDS = anyWord(PAPER, 'order statement original copy page')

const SHAPES: Partial<Record<DataType, Shape>> = {
  date: 'date',
  currency: 'amount',
  numeric: 'code',
  email: 'email',
  phone: 'phone',
}

/** The known concept whose label is all of these words. Otherwise one that is labelled by just them. */
export function conceptOf(words: string): Concept {
  const plain = plainOf(words).replace(/[\s:.]+$/, '')
  const names = ({ labels }: Concept) =>
    labels.some(([label, weight]) => weight >= 0.6 && label.exec(plain)?.[0] === plain)
  // "Total due" is both, and most often means the total.
  const known =
    [CONCEPTS.total].find((total) => /^total/.test(plain) && names(total)) ??
    Object.values<Concept>(CONCEPTS).find(names)
  if (known) return known
  const type = dataTypeOf(words, '')
  const pattern = (plain.match(/[\p{L}\p{N}]+/gu) ?? []).map((word) => (/^(number|no|nr)$/.test(word) ? NUMBER : word))
  return { type, shape: SHAPES[type] ?? 'text', labels: [[anyWord(pattern.join("['/]?_")), 1]] }
}
