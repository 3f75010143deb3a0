import { readFileSync } from 'node:fs'
import { join } from 'node:path'
import { deflateRawSync } from 'node:zlib'
import { degrees, PDFDocument, StandardFonts } from '@cantoo/pdf-lib'
import { zipSync } from 'fflate'
import readWorkbook from 'read-excel-file/node'
import { afterAll, describe, expect, test } from 'vitest'
import { partsOf, relations, workbookWith, zipOf } from '../../e2e/support/office-files.ts'
import { scratchFolder } from '../../e2e/support/scratch.ts'
import { packagePath } from '../platform/package-path.ts'
import { Documents } from './documents.ts'
import { documentComparer } from './review.ts'

const documents = new Documents(() => Promise.reject(new Error('No test here needs OCR.')))
afterAll(() => documents.close())

const fileOf = (bytes) => join(scratchFolder({ file: bytes }), 'file')
async function read(bytes, options = {}) {
  const parts = []
  for await (const { markdown } of documents.read({ file: fileOf(bytes), name: 'a.x' }, options)) parts.push(markdown)
  return parts.join('\n\n')
}
const edit = (bytes, cells, sheet?) => documents.edit('a.xlsx', bytes, { cells, sheet })

/** Each page is a list of `[text, x, y]`. */
async function pdfOf(pages, rotation = 0) {
  const pdf = await PDFDocument.create()
  const font = await pdf.embedFont(StandardFonts.Helvetica)
  for (const items of pages) {
    const page = pdf.addPage([600, 800])
    page.setRotation(degrees(rotation))
    for (const [text, x, y] of items)
      page.drawText(text, {
        font,
        size: 10,
        rotate: degrees(rotation),
        ...(rotation ? { x: y, y: x } : { x, y: 800 - y }),
      })
  }
  return Buffer.from(await pdf.save())
}

describe('reading', () => {
  const invoice = [
    ['Dear customer, here is your order.', 50, 50],
    ['Item', 50, 100],
    ['Price', 300, 100],
    ['Tea | green', 50, 115],
    ['4.50', 305, 115],
  ]
  const invoiceText =
    '## Page 1\n\nDear customer, here is your order.\n\n| Item | Price |\n| --- | --- |\n| Tea \\| green | 4.50 |'

  test.each([0, 90])('a PDF that is turned by %i has its prose and its tables', async (rotation) => {
    expect(await read(await pdfOf([invoice], rotation))).toBe(invoiceText)
  })

  test('text that is printed twice to look bold is there once', async () => {
    expect(await read(await pdfOf([[...invoice, ...invoice.map(([text, x, y]) => [text, x + 0.4, y])]]))).toBe(
      invoiceText,
    )
  })

  test('columns of prose come one after the other', async () => {
    const lines = [0, 1, 2].flatMap((row) =>
      ['Left', 'Right'].map((side, at) => [
        `${side} ${row} is a long line of a sentence that goes on`,
        40 + 280 * at,
        50 + 12 * row,
      ]),
    )
    expect((await read(await pdfOf([lines]))).match(/(Left|Right) \d/g).join()).toBe(
      'Left 0,Left 1,Left 2,Right 0,Right 1,Right 2',
    )
  })

  test('a page whose letters make no words is left to OCR', async () => {
    const garbled = await pdfOf([[['Wkh txlfn eurzq ira mxpsv ryhu wkh odcb grj iru 459.83 hxurv wrgdb', 50, 50]]])
    await expect(read(garbled)).rejects.toThrow('needs OCR')
  })

  test('pages can be chosen, and come in order', async () => {
    const pdf = await pdfOf(Array.from({ length: 40 }, (_, index) => [[`p${index + 1}`, 50, 50]]))
    expect((await read(pdf)).match(/p\d+/g)).toEqual(Array.from({ length: 40 }, (_, index) => `p${index + 1}`))
    expect((await read(pdf, { pages: '2, 39-' })).match(/p\d+/g)).toEqual(['p2', 'p39', 'p40'])
    await expect(read(pdf, { pages: '41' })).rejects.toThrow('a.x ends with page 40.')
    await expect(read(pdf, { pages: 'last' })).rejects.toMatchObject({ code: 'bad-pages' })
  })

  test('a workbook has its names of cells, dates, formulas and shared formulas', async () => {
    const rows =
      '<row r="2"><c r="B2" s="1"><v>46082</v></c><c s="3"><v>0.07</v></c><c t="inlineStr"><is><t>a_x000A_b</t></is></c></row>' +
      '<row><c r="B3"><f t="shared" si="0" ref="B3:C3">B2*$C$2&amp;"B2"</f><v>0.30000000000000004</v></c><c r="C3"><f t="shared" si="0"/></c></row>'
    expect(await read(workbookWith(rows))).toBe(
      '## Sheet 1: Data\n\n|  | B | C | D |\n| --- | --- | --- | --- |\n| 2 | 2026-03-01 | 7% | a<br>b |\n' +
        '| 3 | 0.3 (=B2*$C$2&"B2") | =C2*$C$2&"B2" |  |\n\n## Sheet 2: Other one\n\n[No cells are filled in.]',
    )
    expect(await read(workbookWith(rows, { settings: '<workbookPr date1904="1"/>' }))).toContain('2030-03-02')
  })

  test('a Word file has its header and its table', async () => {
    const sample = (name) => readFileSync(packagePath('resources', 'samples', 'contracts', name))
    expect(await read(sample('Cleaning agreement.docx'))).toMatch(
      /^\[Header\] Brightway Cleaning Ltd\n\n# Cleaning Services Agreement\n/,
    )
    expect(await read(sample('Copier lease.docx'))).toContain('\n| Rent | £315.00 a quarter |\n')
  })

  test('slides come in the order of the show, with their notes', async () => {
    const shape = (role, text) => `<p:sp><p:ph type="${role}"/><a:p><a:r><a:t>${text}</a:t></a:r></a:p></p:sp>`
    const slides = zipOf({
      '_rels/.rels': relations(['officeDocument', 'p.xml']),
      'p.xml':
        '<p:presentation><p:sldIdLst><p:sldId id="9" r:id="r2"/><p:sldId r:id="r1" id="8"/></p:sldIdLst></p:presentation>',
      '_rels/p.xml.rels': relations(['slide', 'a.xml'], ['slide', 'b.xml']),
      'a.xml': `<p:sld show="0">${shape('body', 'End')}</p:sld>`,
      'b.xml': `<p:sld>${shape('title', 'Plan')}</p:sld>`,
      '_rels/b.xml.rels': relations(['notesSlide', 'n.xml']),
      'n.xml': `<p:notes>${shape('body', 'Slowly')}</p:notes>`,
    })
    expect(await read(slides)).toBe(
      '## Slide 1\n\n### Plan\n\n[Notes] Slowly\n\n## Slide 2\n\n[This slide is hidden.]\n\nEnd',
    )
  })

  const openDocument = (body) =>
    zipOf({ 'content.xml': `<o:document-content><o:body>${body}</o:body></o:document-content>` })
  const repeated = (rows, cell) =>
    openDocument(
      `<o:spreadsheet><t:table t:name="S"><t:table-row t:number-rows-repeated="${rows}">${cell}</t:table-row></t:table></o:spreadsheet>`,
    )

  test('OpenDocument text and sheets', async () => {
    const text =
      '<o:text><t:h t:outline-level="2">Terms</t:h><t:list><t:list-item><t:p>One<t:s/>é</t:p></t:list-item></t:list></o:text>'
    expect(await read(openDocument(text))).toBe('## Terms\n\n- One é')
    const cells =
      '<t:table-cell t:number-columns-repeated="26"/><t:table-cell o:value="1.5" t:formula="of:=SUM([.A1:.B1])"><t:p>1,50</t:p></t:table-cell>'
    expect(await read(repeated(2, cells))).toContain('|  | AA |\n| --- | --- |\n| 1 | 1.5 (=SUM(A1:B1)) |\n| 2 | 1.5')
  })

  test('a message has its headers, its text in its own encoding, and its attachments', async () => {
    const mail = [
      ...[
        'From: =?iso-8859-1?Q?Caf=E9?= <shop@example.com>',
        'Date: Sun, 1 Mar 2026 23:30:00 -0800',
        'Content-Type: multipart/mixed; boundary=b',
        '',
      ],
      ...[
        '--b',
        'Content-Type: text/html; charset=iso-8859-1',
        'Content-Transfer-Encoding: quoted-printable',
        '',
        '<style>p{}</style><p>Voil=E0</p>',
      ],
      ...[
        '--b',
        'Content-Disposition: attachment; filename=bill.pdf',
        'Content-Type: application/pdf',
        'Content-Transfer-Encoding: base64',
        '',
      ],
      ...[(await pdfOf([[['Total 4.50', 50, 50]]])).toString('base64'), '--b--'],
    ]
    expect(await read(mail.join('\r\n'))).toBe(
      'From: Café <shop@example.com>\nDate: Sun, 1 Mar 2026 23:30:00 -0800\nAttachments: bill.pdf\n\nVoilà\n\n## Attachment bill.pdf, Page 1\n\nTotal 4.50',
    )
  })

  /** An archive of one part of 300 MB, which states this size for it. */
  function bombStating(size: number) {
    const bytes = Buffer.from(
      zipSync({ 'content.xml': deflateRawSync(Buffer.alloc(300e6), { level: 1 }) }, { level: 0 }),
    )
    const directory = bytes.lastIndexOf('PK\x01\x02')
    bytes.writeUInt16LE(8, directory + 10)
    bytes.writeUInt32LE(size, directory + 24)
    return bytes
  }

  test.each([
    ['a zip bomb', () => bombStating(300e6), 'more than 200 MB when it is unpacked'],
    ['a zip bomb that lies about its size', () => bombStating(1000), 'damaged'],
    [
      'a sheet of repeated cells',
      () => repeated(1e6, '<t:table-cell t:number-columns-repeated="1000" o:value="1"/>'),
      'more than 1000000 cells',
    ],
    [
      'entities',
      () => zipOf({ 'content.xml': '<!DOCTYPE a [<!ENTITY b SYSTEM "file:///private">]><a>&b;</a>' }),
      'undefined entity',
    ],
    ['a file that is cut short', () => workbookWith('').subarray(0, 300), 'damaged or cut short'],
    ['an old format', () => Buffer.from('d0cf11e0a1b11ae1', 'hex'), 'old format of Office'],
    [
      'a password',
      () => Buffer.concat([Buffer.from('d0cf11e0', 'hex'), Buffer.from('EncryptedPackage', 'utf16le')]),
      'password',
    ],
    ['an empty file', () => '', 'is empty'],
    ['another kind', () => zipOf({ 'a.txt': 'a' }), 'none of the kinds'],
  ])('%s is refused with the cause', async (_, make, cause) => {
    await expect(read(make())).rejects.toMatchObject({
      message: expect.stringContaining(cause),
      hint: expect.any(String),
    })
  })
})

describe('writing', () => {
  const write = async (kind, markdown) => Buffer.from((await documents.write('a', kind, markdown)).bytes)

  test('a Word file reads back as its Markdown, and HTML in it stays text', async () => {
    const markdown =
      '# Title\n\nSome **bold** & <b>x</b> [link](https://example.com/) [no](file:///x)\n\n-   a\n-   b\n\n| A | B |\n| --- | --- |\n| é | 1 \\| 2 |'
    expect(await read(await write('docx', markdown))).toBe(
      markdown.replace('[no](file:///x)', 'no').replace('| A | B |', '| **A** | **B** |'),
    )
  })

  test.each([
    [
      ['1,234.50', '-7', '$1,200', '(3.00)', '12.5%'],
      [1234.5, -7, 1200, -3, 0.125],
    ],
    [
      ['1.234,50 €', '1.200', '7,5'],
      [1234.5, 1200, 7.5],
    ],
    [
      ['00417', '12345'],
      ['00417', '12345'],
    ],
    [
      ['=1+1', '+49 30 1234', '@x', '1.2.3', '3 months', '4111111111111111'],
      ['=1+1', '+49 30 1234', '@x', '1.2.3', '3 months', '4111111111111111'],
    ],
    [
      ['2026-03-01', '3 March 2026', '03/04/2026', '2026-02-30'],
      [new Date('2026-03-01'), new Date('2026-03-03'), '03/04/2026', '2026-02-30'],
    ],
    [
      ['25/04/2026', '03/04/2026'],
      [new Date('2026-04-25'), new Date('2026-04-03')],
    ],
  ])('a column of %j is typed', async (texts, cells) => {
    const bytes = await write('xlsx', `| H |\n|---|\n${texts.map((text) => `| ${text} |`).join('\n')}`)
    expect((await readWorkbook(bytes))[0].data.flat()).toEqual(['H', ...cells])
    expect(Object.values(partsOf(bytes)).join()).not.toContain('<f>')
  })

  test('each table is a sheet, other text is kept, and a row that would lose a cell is refused', async () => {
    const sheets = await readWorkbook(
      await write('xlsx', '# Q1/Q2\n\n| A |\n|-|\n| 1 |\n\nAll paid.\n\n| B |\n|-|\n| 2 |'),
    )
    expect(sheets.map(({ sheet, data }) => [sheet, data.flat()])).toEqual([
      ['Q1 Q2', ['A', 1]],
      ['Q1 Q2 2', ['B', 2]],
      ['Notes', ['Notes', 'All paid.']],
    ])
    await expect(write('xlsx', '| A |\n|-|\n| 1 | 2 |')).rejects.toMatchObject({ code: 'bad-table' })
    await expect(write('xlsx', 'Only words')).rejects.toMatchObject({ code: 'no-table' })
  })
})

describe('editing a workbook', () => {
  const rows =
    '<row r="1"><c r="A1"><v>2</v></c><c r="B1" s="1"><v>46082</v></c></row><row r="3" ht="30"><c r="A3" s="2"><v>3</v></c></row>'

  test('only the sheet and the settings for calculating change', async () => {
    const original = readFileSync(packagePath('resources', 'samples', 'orders', 'Orders 2026.xlsx'))
    const { bytes, report } = await edit(original, { F1: 'Total', 'F2:F9': '=D2*E2', F10: '=sum(F2:F9)' })
    const [before, after] = [partsOf(original), partsOf(bytes)]
    expect(Object.keys(after)).toEqual(Object.keys(before))
    const changed = Object.keys(before).filter((name) => before[name] !== after[name])
    expect(changed.sort()).toEqual(['xl/workbook.xml', 'xl/worksheets/sheet1.xml'])
    const styleOf = (cell) => new RegExp(`<c r="${cell}" s="(\\d+)"`).exec(after['xl/worksheets/sheet1.xml'])[1]
    expect(['F1', 'F2', 'F10'].map(styleOf)).toEqual(['E1', 'E2', 'E9'].map(styleOf))
    expect(report).toContain('F9: 1070 (=D9*E9)\nF10: 3084.09 (=SUM(F2:F9))')
    expect((await readWorkbook(Buffer.from(bytes)))[0].data[1]).toEqual([
      '00417',
      new Date('2026-01-06'),
      'Paper, A4',
      40,
      4.35,
      174,
    ])
  })

  test('values are typed, rows stay in order, and a number beside a date is no date', async () => {
    const { bytes } = await edit(workbookWith(rows), {
      C1: 5,
      A2: '2026-03-01',
      B2: '007',
      C2: "'=x<",
      D2: true,
      E2: '12.5',
      A3: '',
    })
    expect(await read(bytes)).toContain(
      '| 1 | 2 | 2026-03-01 | 5 |  |  |\n| 2 | 2026-03-01 | 007 | =x< | TRUE | 12.5 |\n\n',
    )
    const parts = partsOf(bytes)
    expect(parts['xl/one.xml']).toMatch(/ref="A1:E3".*<row r="1".*<row r="2".*<row r="3" ht="30"><c r="A3" s="2"><\/c>/)
    expect(JSON.stringify(parts)).not.toContain('calcChain')
  })

  test('formulas that depend on a change get their new value, or none when that is not certain', async () => {
    const second =
      '<row><c><f>Data!A1*10</f><v>20</v></c><c><f>CUBEVALUE(Data!A1)</f><v>7</v></c><c><f>Data!A3+1</f><v>4</v></c></row>'
    const { bytes, report } = await edit(workbookWith(rows, { second }), { A1: 4, D1: '=concat("a",A1)' })
    expect(await read(bytes)).toContain('| 1 | 40 (=Data!A1*10) | =CUBEVALUE(Data!A1) | 4 (=Data!A3+1) |')
    expect(report).toMatch(/Other one!A1: 40.*gets one when the workbook is opened/s)
    expect(partsOf(bytes)['xl/one.xml']).toContain('<f>_xlfn.CONCAT(&#34;a&#34;,A1)</f><v>a4</v>')
  })

  test('cells that shared a formula with an edited one keep theirs', async () => {
    const shared =
      '<row><c><v>2</v></c><c><f t="shared" si="0" ref="B1:C1">A1*2</f><v>4</v></c><c><f t="shared" si="0"/><v>8</v></c></row>'
    expect(await read((await edit(workbookWith(shared), { B1: 5 })).bytes)).toContain('| 1 | 2 | 5 | 10 (=B1*2) |')
  })

  const table = { 'xl/_rels/one.xml.rels': relations(['table', 't.xml']), 'xl/t.xml': '<table ref="A1:B3"/>' }
  test.each([
    [{ A1: 1 }, { after: '<sheetProtection sheet="1"/>' }, 'is protected'],
    [{ B1: 1 }, { after: '<mergeCells><mergeCell ref="A1:B1"/></mergeCells>' }, 'merged cells A1:B1'],
    [{ B1: 'x' }, { parts: table }, 'heading of a table'],
    [{ A1: 1 }, { parts: { '_xmlsignatures/sig1.xml': '<a/>' } }, 'signed'],
    [{ 'Data!A1': 1 }, {}, 'names no cell'],
    [{ 'A1:Z99999': 1 }, {}, 'At most'],
    [{ C1: '=SUMME(A1)' }, {}, '#NAME?'],
    [{ C1: '=SUM(A1' }, {}, 'do not pair up'],
    [{ C1: '=A1+*2' }, {}, '#ERROR!'],
    [{ C1: '=A1&"x' }, {}, '#ERROR!'],
    [{ C1: '=C1+1' }, {}, '#CIRC!'],
    [{ C1: '=UNIQUE(A1:A3)' }, {}, 'cannot be stored'],
    [{ C1: '=webservice("https://example.com/"&A1)' }, {}, 'outside the workbook'],
    [{ C1: "=cmd|'/c calc'!A1" }, {}, 'outside the workbook'],
  ])('%j with %j is refused', async (cells, extra, cause) => {
    await expect(edit(workbookWith(rows, extra), cells)).rejects.toThrow(cause)
  })

  test('numbers that are stored as text are named, since a sum leaves them out', async () => {
    const cells = ['4.35', '$1,200', '00417', '31.01.2024', 'A4'].map(
      (text) => `<c t="inlineStr"><is><t>${text}</t></is></c>`,
    )
    const book = workbookWith(`<row>${cells.join('')}<c><v>2</v></c></row>`)
    expect(await read(book)).toContain('leave them out: A1, B1]')
    expect((await edit(book, { G1: '=SUM(A1:F1)' })).report).toMatch(/G1: 2 .*leave them out: A1, B1]$/s)
  })

  test('an unknown sheet is refused with the names of those there are', async () => {
    await expect(edit(workbookWith(rows), { A1: 1 }, 'Sales')).rejects.toMatchObject({
      hint: expect.stringContaining('"Data", "Other one"'),
    })
  })

  test('a review lists the cells that changed, or says why it cannot', async () => {
    const compare = documentComparer(async () => documents)
    const [before, after] = [workbookWith(rows), (await edit(workbookWith(rows), { A1: '', C3: '=A3*2' })).bytes].map(
      fileOf,
    )
    expect((await compare('a.xlsx', before, after)).cells).toEqual([
      { sheet: 'Data', cell: 'A1', before: '2', after: '' },
      { sheet: 'Data', cell: 'C3', before: '', after: '6 (=A3*2)' },
    ])
    expect(await compare('a.xlsx', before, fileOf('PK'))).toEqual({
      kind: 'unreadable',
      reason: 'a.xlsx is damaged or cut short.',
    })
  })
})
