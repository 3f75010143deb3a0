import { describe, expect, test } from 'vitest'
import { phraseOf } from '../../documents/layout/phrases.ts'
import { findSlots } from '../../documents/layout/slots.ts'
import { lineOf, textOf } from '../../documents/text.ts'
import { checked } from './check.ts'
import { findTables } from './find-tables.ts'

const [WIDE, TALL, PITCH] = [14, 20, 32]

/** A page from typed text. Two spaces part phrases, `|` and runs of `-` or `_` are rules, and `~` is an empty half line. */
function sheetOf(picture) {
  const [lines, horizontals, verticals] = [[], [], []]
  let top = 0
  for (const row of picture.split('\n')) {
    const pitch = /^[\s+~-]*[~-][\s+~-]*$/.test(row) ? PITCH / 2 : PITCH
    for (const { 0: text, index } of row.matchAll(/[-+]{3,}|_{3,}/g)) {
      const y = top + (text[0] === '_' ? TALL + 4 : 2)
      horizontals.push({ left: index * WIDE, right: (index + text.length - 1) * WIDE + 2, top: y, bottom: y + 2 })
    }
    for (const { index } of row.matchAll(/\|/g)) {
      const wall = { left: index * WIDE, right: index * WIDE + 2, top: top - 14, bottom: top + PITCH + 4 }
      const above = verticals.find(({ left, bottom }) => left === wall.left && bottom >= wall.top)
      if (above) above.bottom = wall.bottom
      else verticals.push(wall)
    }
    const bare = row.replace(/[-+]{3,}|[_|~]/g, (rule) => ' '.repeat(rule.length))
    for (const { 0: phrase, index } of bare.matchAll(/\S+( \S+)*/g)) {
      const glyphs = [...phrase].map((text, place) => {
        const left = (index + place) * WIDE
        const runs = [{ line: top, start: left, end: left + 2 }]
        return { text, confidence: 99, left, right: left + WIDE - 2, top, bottom: top + TALL, runs }
      })
      lines.push(lineOf(phraseOf(glyphs.filter(({ text }) => text !== ' ')), glyphs, false))
    }
    top += pitch
  }
  return { lines, horizontals, verticals, tickBoxes: [], ...findSlots(horizontals, verticals) }
}

const tablesIn = (picture) =>
  findTables(sheetOf(picture)).map(({ columns, rows }) =>
    [columns, ...rows.map((row) => row.map(({ written }) => textOf(written)))].map((row) => row.join('|')),
  )

describe('a list is found', () => {
  test('in a grid, with an empty cell and a cell of two lines, and without its totals', () => {
    expect(
      tablesIn(`
        +------+------------------+-----+---------+
        | Code | Description      | Qty |  Amount |
        +------+------------------+-----+---------+
        | A1   | Oak shelf with   |   2 |   90.00 |
        |      | brass brackets   |     |         |
        +------+------------------+-----+---------+
        |      | Fitting          |   1 |   40.00 |
        +------+------------------+-----+---------+
        |      | Subtotal         |     |  130.00 |
        +------+------------------+-----+---------+`),
    ).toEqual([['Code|Description|Qty|Amount', 'A1|Oak shelf with brass brackets|2|90.00', '|Fitting|1|40.00']])
  })

  test('with no rules, headings of two lines, and a centred heading far from its values', () => {
    expect(
      tablesIn(`
        Rechnung Nr: 17

                                           Einzel      Gesamt
        Menge          Artikel             preis       preis
        3      Tee                          4,00 €    12,00 €
        1      Tasse                        7,50 €     7,50 €
                                           MwSt. 19%   3,71 €
        Vielen Dank für Ihren Einkauf und bis zum nächsten Mal`),
    ).toEqual([['Menge|Artikel|Einzel preis|Gesamt preis', '3|Tee|4,00 €|12,00 €', '1|Tasse|7,50 €|7,50 €']])
  })

  test('where one detected line spans two columns', () => {
    expect(
      tablesIn(`
        Qty Item              Price Amount
        10  Blue ink refill   12.00 120.00
        200 Red ink refill    10.00 2000.00`),
    ).toEqual([['Qty|Item|Price|Amount', '10|Blue ink refill|12.00|120.00', '200|Red ink refill|10.00|2000.00']])
  })

  test('where the figures stand on the middle line of a description, or on its last', () => {
    const expected = [['Service|Hours|Amount', 'Survey of the north wall|2|80.00', 'Report with two plans|1|40.00']]
    const page = (first, second) => `
        Service           Hours    Amount
        ---------------------------------
        ${first.join('\n        ')}
        ~
        ${second.join('\n        ')}`
    const [a, b] = ['    2     80.00', '    1     40.00']
    const line = (text, figures = '') => text.padEnd(18) + figures
    expect(
      tablesIn(page(['Survey of', line('the north', a), 'wall'], ['Report', line('with two', b), 'plans'])),
    ).toEqual(expected)
    expect(tablesIn(page(['Survey of the', line('north wall', a)], ['Report with', line('two plans', b)]))).toEqual(
      expected,
    )
  })

  test('with a description that runs on under the figures', () => {
    expect(
      tablesIn(`
        Item          Qty     Price     Total
        Desk            1     90.00     90.00
        in light oak, with a drawer and two keys
        Lamp            2     10.00     20.00`)[0].slice(1),
    ).toEqual(['Desk in light oak, with a drawer and two keys|1|90.00|90.00', 'Lamp|2|10.00|20.00'])
  })

  test('of a single item, and with an item that is named like a total', () => {
    const head = 'Description      Qty     Price     Amount\nPrinter            1     90.00      90.00\n'
    expect(tablesIn(head)[0]).toHaveLength(2)
    const rest = 'Shipping           1      5.00       5.00\n                         Tax         9.50'
    expect(tablesIn(head + rest)[0].slice(1)).toEqual(['Printer|1|90.00|90.00', 'Shipping|1|5.00|5.00'])
  })

  test('without a total whose label is misread', () => {
    const page = `
        Description      Qty     Price     Amount
        Printer            1     90.00      90.00
                              5ubt0tal      90.00`
    expect(tablesIn(page)[0].slice(1)).toEqual(['Printer|1|90.00|90.00'])
  })

  test('that goes on from the page before, with neither headings nor a total', () => {
    const rows = [
      'Pens     2    1.00    2.00',
      'Ink      1    9.00    9.00',
      'Tape     3    2.00    6.00',
      'Glue     1    4.00    4.00',
    ]
    expect(tablesIn(rows.join('\n'))).toEqual([
      ['Item|Quantity|Price|Amount', ...rows.map((row) => row.replace(/ +/g, '|'))],
    ])
  })

  test('beside another', () => {
    expect(
      tablesIn(`
        Item      Amount      Item      Amount
        Rent      900.00      Fuel       60.00
        Water      30.00      Tolls      12.00
        Power      80.00`),
    ).toEqual([
      ['Item|Amount', 'Rent|900.00', 'Water|30.00', 'Power|80.00'],
      ['Item|Amount', 'Fuel|60.00', 'Tolls|12.00'],
    ])
  })

  test('with headings that no list of words has, and none over its first column', () => {
    expect(
      tablesIn(`
                    Moisture    Density    Passed
        Batch A     12.5        0.91       yes
        Batch B     13.1        0.88       no
        Batch C     11.9        0.93       yes
        Total       37.5        2.72

        Remarks:    none`),
    ).toEqual([['|Moisture|Density|Passed', 'Batch A|12.5|0.91|yes', 'Batch B|13.1|0.88|no', 'Batch C|11.9|0.93|yes']])
  })

  test('on a receipt, which has no headings', () => {
    expect(
      tablesIn(`
        Corner Cafe
        Server: Kim

        2 Flat white        $7.00 A
        1 Toast             $4.50 B
          no butter
        1 Orange juice      $3.00 A

        Subtotal           $14.50
        Service             $2.00
        Cover               $1.00
        Total              $17.50`),
    ).toEqual([['Quantity|Item|Amount', '2|Flat white|$7.00 A', '1|Toast no butter|$4.50 B', '1|Orange juice|$3.00 A']])
  })

  test('on a receipt whose total is known only by its sum', () => {
    expect(tablesIn('Kahvi      1,00\nPulla      2,00\nKeitto     3,00\nYhteensä   6,00')).toEqual([
      ['Item|Amount', 'Kahvi|1,00', 'Pulla|2,00', 'Keitto|3,00'],
    ])
  })
})

test.each([
  [
    'one row of values under labels',
    `
    Invoice no     Date          Customer     Amount due
    2041           03/04/2021    Oakline      120.00`,
  ],
  [
    'labels and their answers',
    `
    Applicant      Kim Ash        Branch       North
    Age            41             Room         12
    Zip code       90210          Floor        3
    Phone          555-0100       Desk         7`,
  ],
  [
    'addresses side by side',
    `
    BILL TO          SHIP TO          REMIT TO
    Oakline Ltd      Oakline Depot    Tidewater
    12 Mill Lane     4 Dock Road      9 High Street
    Leeds            Hull             York`,
  ],
  [
    'numbered instructions',
    `
    Step     What to do
    1        Fill in every part that applies to you and to your household
    2        Sign the last page in ink and have a witness sign it as well
    3        Send the form to the office that is nearest to where you live`,
  ],
  [
    'a form’s grid with a printed row left empty',
    `
    +-----------+----------+---------+
    | Item      | Quantity | Price   |
    +-----------+----------+---------+
    | Bolts     | 250      | 18.50   |
    +-----------+----------+---------+
    | Washers   |          |         |
    +-----------+----------+---------+`,
  ],
  [
    'a form’s grid with rows to spare',
    `
    +-----------+------------+---------+
    | Child     | Born       | School  |
    +-----------+------------+---------+
    | Kim       | 03/04/2015 | Hill    |
    +-----------+------------+---------+
    | Sam       | 05/06/2017 | Park    |
    +-----------+------------+---------+
    |           |            |         |
    +-----------+------------+---------+`,
  ],
  [
    'a form’s amounts, each in its box',
    `
                   +----------+
    Wages          |   900.00 |
                   +----------+
    Interest       |    12.00 |
                   +----------+
    Total          |   912.00 |
                   +----------+`,
  ],
  [
    'a form’s lettered columns',
    `
    (a) Description     (b) Date sold    (c) Cost
    Shares              03/04/2021       900.00
    Bonds               05/06/2021       120.00`,
  ],
  ['totals', 'Subtotal    100.00\nShipping      5.00\nTax           8.00\nTotal       113.00'],
  ['an empty page', ''],
])('no list is made of %s', (_, picture) => {
  expect(tablesIn(picture)).toEqual([])
})

describe('a cell is doubted', () => {
  const doubted = (columns, ...rows) =>
    checked(
      columns.split('|'),
      rows.map((row) => row.split('|').map((value) => ({ value, confidence: 99 }))),
    )
      .flat()
      .filter(({ confidence }) => confidence < 80)
      .map(({ value }) => value)

  test('where quantity times price is not the amount', () => {
    expect(doubted('Qty|Price|Amount', '2|1.50|3.00', '3|4.00|17.00')).toEqual(['3', '4.00', '17.00'])
    expect(doubted('Menge|Preis|Betrag', '1.000|0,33|330,00', '3|0,33|1,00')).toEqual([])
  })

  test('but not where a discount or a tax explains it, or no row is reckoned so', () => {
    expect(doubted('Qty|Price|Discount|VAT|Total', '2|50.00|10%|20%|108.00', '1|10.00|0%|0%|10.00')).toEqual([])
    expect(doubted('Qty|Price|Amount', '200|5.00|10.00', '300|4.00|12.00')).toEqual([])
  })

  test('where it is unlike its column', () => {
    const rows = [
      '03/04/2021|1|4.00',
      '03/05/2021|2|1250',
      '03/0612021||5.00',
      '03/07/2021|1|6.0O',
      '03/08/2021|1|7.00 A',
    ]
    expect(doubted('Day|Qty|Sum', ...rows)).toEqual(['1250', '03/0612021', '', '6.0O'])
  })
})
