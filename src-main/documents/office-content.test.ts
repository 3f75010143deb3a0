// What office files hold besides plain paragraphs and cells, which is easily lost without a word.
import { describe, expect, test } from 'vitest'
import { partsOf, relations, workbookWith, zipOf } from '../../e2e/support/office-files.ts'
import { openSource } from './markdown/source.ts'
import { Archive } from './office/archive.ts'
import { editWorkbook } from './office/edit-workbook.ts'
import { Workbook } from './office/workbook.ts'
import { writeWord } from './office/write-word.ts'
import { writeWorkbook } from './office/write-workbook.ts'

async function read(bytes) {
  const source = await openSource(Buffer.from(bytes), 'a')
  const parts = await Promise.all(Array.from({ length: source.count }, async (_, index) => source.part(index)))
  return parts.map(({ markdown }) => markdown).join('\n\n')
}

describe('a Word file', () => {
  const part = (name, content) =>
    `<w:${name} xmlns:w="http://schemas.openxmlformats.org/wordprocessingml/2006/main">${content}</w:${name}>`
  const word = (body, { numbering = '', styles = '', header = '' } = {}) =>
    zipOf({
      '_rels/.rels': relations(['officeDocument', 'word/document.xml']),
      'word/_rels/document.xml.rels': relations(
        ['numbering', 'numbering.xml'],
        ['styles', 'styles.xml'],
        ['header', 'h.xml'],
      ),
      'word/document.xml': part('document', `<w:body>${body}</w:body>`),
      'word/numbering.xml': part('numbering', numbering),
      'word/styles.xml': part('styles', styles),
      'word/h.xml': part('hdr', header),
    })
  const run = (text, look = '') => `<w:r><w:rPr>${look}</w:rPr><w:t>${text}</w:t></w:r>`
  const paragraph = (text, look = '') => `<w:p><w:pPr>${look}</w:pPr>${run(text)}</w:p>`

  test('has the numbers of its clauses', async () => {
    const levels = [
      ['decimal', '%1.'],
      ['decimal', '%1.%2'],
      ['lowerLetter', '(%3)'],
      ['upperRoman', '%4'],
    ].map(
      ([format, text], at) =>
        `<w:lvl w:ilvl="${at}"><w:start w:val="1"/><w:numFmt w:val="${format}"/><w:lvlText w:val="${text}"/></w:lvl>`,
    )
    const scheme = '<w:abstractNumId w:val="0"/>'
    const numbering =
      `<w:abstractNum w:abstractNumId="0">${levels.join('')}</w:abstractNum><w:num w:numId="1">${scheme}</w:num>` +
      `<w:num w:numId="2">${scheme}<w:lvlOverride w:ilvl="3"><w:startOverride w:val="9"/></w:lvlOverride></w:num>`
    const at = (level, list = 1) => `<w:numPr><w:ilvl w:val="${level}"/><w:numId w:val="${list}"/></w:numPr>`
    const styles = `<w:style w:type="paragraph" w:styleId="Heading1"><w:name w:val="heading 1"/><w:pPr>${at(0)}</w:pPr></w:style>`
    const heading = '<w:pStyle w:val="Heading1"/>'
    const looks = [heading, at(1), '', at(1), at(2), at(2), heading, at(1), at(3, 2), at(3, 2)]
    const text = await read(word(looks.map((look) => paragraph('x', look)).join(''), { numbering, styles }))
    expect(text.replaceAll('   ', '>').split('\n\n').join()).toBe(
      '# 1. x,1.1 x,x,1.2 x,>>(a) x,>>(b) x,# 2. x,2.1 x,>>>IX x,>>>X x',
    )
  })

  const field = (data, code) =>
    `<w:r><w:fldChar w:fldCharType="begin"><w:ffData>${data}</w:ffData></w:fldChar></w:r>` +
    `<w:r><w:instrText>${code}</w:instrText></w:r><w:r><w:fldChar w:fldCharType="end"/></w:r>`
  test.each([
    [`<w:fldSimple w:instr="MERGEFIELD name">${run('Ann')}</w:fldSimple>`, 'Ann'],
    [run('10') + run('2', '<w:vertAlign w:val="superscript"/>'), '10^2'],
    [run('a', '<w:vanish/>') + run('b', '<w:vanish w:val="0"/>'), '[Hidden: a]b'],
    [run('a', '<w:dstrike/>'), '~~a~~'],
    [`${run('1')}<w:r><w:br w:type="page"/></w:r>${run('2')}<w:r><w:ptab/></w:r>${run('3')}`, '1  \n2 3'],
    [field('<w:checkBox><w:default w:val="1"/></w:checkBox>', 'FORMCHECKBOX') + run('Yes'), '☒Yes'],
    [
      field(
        '<w:ddList><w:result w:val="1"/><w:listEntry w:val="No"/><w:listEntry w:val="Yes"/></w:ddList>',
        'FORMDROPDOWN',
      ),
      'Yes',
    ],
    ['<m:oMath><m:r><m:t>x=1</m:t></m:r></m:oMath>', '[Equation, without its layout: x=1]'],
  ])('reads %s as %j', async (content, text) => {
    expect(await read(word(`<w:p>${content}</w:p>`))).toBe(text)
  })

  test('keeps the lines of its header apart, and a short row in its columns', async () => {
    const cell = (text) => `<w:tc>${paragraph(text)}</w:tc>`
    const table = `<w:tbl><w:tr>${cell('A')}${cell('B')}</w:tr><w:tr><w:trPr><w:gridBefore w:val="1"/></w:trPr>${cell('2')}</w:tr></w:tbl>`
    const header = `<w:p>${run('Street 1')}<w:r><w:br/></w:r>${run('2000 Town')}</w:p>`
    expect(await read(word(table, { header }))).toBe(
      '[Header] Street 1\n[Header] 2000 Town\n\n| A | B |\n| --- | --- |\n|  | 2 |',
    )
  })

  test('keeps the rows of a table that has another in a cell, and unpacks one that is only a frame', async () => {
    const cellOf = (content) => `<w:tc>${content.startsWith('<') ? content : paragraph(content)}</w:tc>`
    const tableOf = (...rows) =>
      `<w:tbl>${rows.map((row) => `<w:tr>${row.map(cellOf).join('')}</w:tr>`).join('')}</w:tbl>`
    const inner = tableOf(['S', 'M'], ['1', '2'])
    expect((await read(word(tableOf(['Item', 'Sizes'], ['Hat', inner], ['Bag', 'None'])))).split('\n')).toEqual([
      '| Item | Sizes |',
      '| --- | --- |',
      String.raw`| Hat | \| S \| M \|<br>\| --- \| --- \|<br>\| 1 \| 2 \| |`,
      '| Bag | None |',
    ])
    expect(await read(word(tableOf(['Sizes'], [inner])))).toBe('Sizes\n\n| S | M |\n| --- | --- |\n| 1 | 2 |')
  })
})

describe('reading', () => {
  test('a sheet has what is hidden, its text boxes and its links', async () => {
    const rows = [0, 1, 1, 0, 1].map((hidden) => `<row hidden="${hidden}"><c><v>1</v></c></row>`).join('')
    const after =
      '<cols><col min="1" max="9" hidden="true"/></cols><hyperlinks><hyperlink ref="A1" r:id="r2"/></hyperlinks>'
    const parts = {
      'xl/_rels/one.xml.rels': relations(['drawing', 'd.xml'], ['hyperlink', 'https://example.com/a']),
      'xl/d.xml': '<wsDr><sp><p><t>Net prices</t></p></sp></wsDr>',
    }
    expect(await read(workbookWith(rows, { after, parts }))).toContain(
      '[Hidden rows: 2–3, 5]\n\n[Hidden columns: A]\n\n[Text box] Net prices\n\n[Link in A1] https://example.com/a',
    )
  })

  test('a date that shows only its month is no time of day', async () => {
    const styles =
      '<styleSheet><numFmts><numFmt numFmtId="164" formatCode="mmmm"/></numFmts><cellXfs><xf numFmtId="164"/></cellXfs></styleSheet>'
    const book = workbookWith('<row><c><v>46082</v></c></row>', { parts: { 'xl/styles.xml': styles } })
    expect(await read(book)).toContain('| 2026-03-01 |')
  })

  test('a review tells a number from the same digits as text', async () => {
    const source = await openSource(workbookWith('<row><c><v>4</v></c><c t="str"><v>4</v></c></row>'), 'a')
    expect(source.sheets()[0].cells.map(({ text }) => text)).toEqual(['4', "'4"])
  })

  test('a slide has its comments, and the dates of its chart', async () => {
    const slides = zipOf({
      '_rels/.rels': relations(['officeDocument', 'p.xml']),
      'p.xml': '<presentation><sldIdLst><sldId r:id="r1"/></sldIdLst></presentation>',
      '_rels/p.xml.rels': relations(['slide', 'a.xml']),
      'a.xml': '<sld/>',
      '_rels/a.xml.rels': relations(['comments', 'm.xml'], ['chart', 'c.xml']),
      'm.xml': '<cmLst><cm><text>Out of date</text></cm></cmLst>',
      'c.xml':
        '<chartSpace><ser><cat><formatCode>mmm yy</formatCode><pt idx="0"><v>46082</v></pt></cat></ser></chartSpace>',
    })
    expect(await read(slides)).toMatch(/\| 2026-03-01 \|.*\[Comment\] Out of date$/s)
  })

  const openDocument = (body) => zipOf({ 'content.xml': `<content><body>${body}</body></content>` })

  test('an OpenDocument sheet has exact values, and the comments on numbers', async () => {
    const cells =
      '<table-cell value-type="percentage" value="0.125"><p>13%</p></table-cell><table-cell value="417"><p>00417</p></table-cell>' +
      '<table-cell value="3" currency="EUR" number-rows-spanned="2"><annotation><p>Guess</p></annotation><p>3 €</p></table-cell>'
    const text = await read(
      openDocument(`<spreadsheet><table><table-row visibility="filter">${cells}</table-row></table></spreadsheet>`),
    )
    expect(text).toContain(
      '| 12.5% | 00417 | 3 [Comment: Guess] |\n\n[Hidden rows: 1]\n\n[Columns with amounts: C (EUR)]\n\n[Merged: C1:C2]',
    )
  })

  test('OpenDocument text keeps a shape apart, and tells of tracked changes', async () => {
    const body = '<tracked-changes><changed-region/></tracked-changes><p>1<custom-shape><p>2</p></custom-shape>3</p>'
    expect(await read(openDocument(`<text>${body}</text>`))).toMatch(/^\[It has tracked changes.*\]\n\n1 2 3$/)
  })

  test('OpenDocument text has the numbers, raised digits and hidden words that its styles give', async () => {
    const styles =
      '<style name="up"><text-properties text-position="super 58%"/></style><style name="off"><text-properties display="none"/></style>' +
      '<list-style name="L"><n level="1" num-format="1" num-suffix="."/><n level="2" num-format="a" num-prefix="(" num-suffix=")"/></list-style>'
    const body =
      '<list style-name="L"><list-item><p>10<span style-name="up">2</span></p><list><list-item><p>Sub</p></list-item></list></list-item></list>' +
      '<list style-name="L" continue-numbering="true"><list-item><p>Pay <span style-name="off">less</span></p></list-item></list>'
    const content = `<content><automatic-styles>${styles}</automatic-styles><body><text>${body}</text></body></content>`
    expect(await read(zipOf({ 'content.xml': content }))).toBe('1. 10^2\n  (a) Sub\n\n2. Pay [Hidden: less]')
  })

  test('text in another encoding is refused with the cause, and one that mentions a PDF is read', async () => {
    for (const bytes of [Buffer.from('Café', 'latin1'), Buffer.from('\uFEFFCafé', 'utf16le')])
      await expect(read(bytes)).rejects.toThrow('is not UTF-8')
    expect(await read('It starts with %PDF-1.7 as usual.')).toContain('as usual')
  })

  test('a message has its hidden recipients, and a file that is placed within its text', async () => {
    const mail =
      'From: a@example.com\nBcc: b@example.com\nContent-Type: multipart/related; boundary=b\n\n' +
      '--b\nContent-Type: text/html\n\n<table><caption>March</caption><tr><td>Paid</td></tr></table>\n' +
      '--b\nContent-Type: text/csv; name=a.csv\nContent-ID: <a>\n\n1,2\n--b--\n'
    expect((await read(mail)).trim()).toBe(
      'From: a@example.com\nBcc: b@example.com\nAttachments: a.csv\n\nMarch\n\nPaid\n\n1,2',
    )
  })
})

describe('writing', () => {
  test.each([
    ['2026-03-01 09:30', '2026-03-01 09:30'],
    ['3 March 2026 9:30', '3 March 2026 9:30'],
    ['2*3*4', '2*3*4'],
    ['~5-~10', '~5-~10'],
    ['**5** *a*', '5 a'],
    ['1.200 €', '1.200 €'],
    ['[a](https://example.com/)', 'a (https://example.com/)'],
  ])('a cell of %s loses nothing', async (given, shown) => {
    expect(await read((await writeWorkbook(`| H |\n|-|\n| ${given} |`)).bytes)).toContain(`| 2 | ${shown} |`)
  })

  test('a heading that names no sheet is among the notes', async () => {
    const { bytes } = await writeWorkbook('# Report\n\n## Sales\n\n| H |\n|-|\n| 1 |\n\n## Risks\n\n- **None**')
    expect(await read(bytes)).toMatch(/\| 2 \| Report \|\n\| 3 \| Risks \|\n\| 4 \| - None \|$/)
  })

  test('a picture that is left out is reported', async () => {
    expect((await writeWord('![Sales](a.png)')).report).toContain('no pictures')
  })
})

describe('editing a workbook', () => {
  const edit = async (bytes, cells) => editWorkbook(new Workbook(await Archive.open(bytes, 'a')), { cells })
  const rows = '<row><c><v>2</v></c><c s="1"><v>46082</v></c></row><row hidden="1"><c><v>3</v></c></row>'

  test.each([
    ['=SUM(A1:A2*A1:A2)', 13, true],
    ['=MAX(IF(A1:A2<3,A1:A2))', 2, true],
    ["=SUM(A1:A2,'Other one'!A1:A2)*2", 10, false],
    ['=IFERROR(INDEX(A:A,MATCH(3,$A$1:$A$2,0)),"a:b")', 3, false],
    ['=INDEX(A1:A2,A1)', 3, false],
  ])('%s gives %d in any program', async (formula, value, isArray) => {
    const { bytes, report } = await edit(workbookWith(rows), { D5: formula })
    expect(report).toContain(`D5: ${value} (`)
    expect(partsOf(bytes)['xl/one.xml'].includes('<f t="array" ref="D5">')).toBe(isArray)
    expect((await edit(Buffer.from(bytes), { D5: 1 })).report).toContain('D5: 1')
  })

  test('all cells of an array formula follow a change', async () => {
    const second = '<row><c><f t="array" ref="A1:A2">Data!A1:A2*2</f><v>4</v></c></row><row><c><v>6</v></c></row>'
    const { bytes } = await edit(workbookWith(rows, { second }), { A2: 5 })
    expect(await read(bytes)).toContain('| 1 | 4 (=Data!A1:A2*2) |\n| 2 | 10 |')
  })

  test('a formula that rests on one that cannot be worked out is set, with no value', async () => {
    const book = workbookWith('<row><c><f>Orders[[#This Row],[Price]]*2</f><v>8</v></c><c><v>1</v></c></row>')
    const { report } = await edit(book, { C1: '=SUM(A1:B1)', D1: '=IFERROR(A1,0)', E1: '=B1+1' })
    expect(report).toContain('C1: =SUM(A1:B1)\nD1: =IFERROR(A1,0)\nE1: 2 (=B1+1)')
  })

  test('a subtotal over hidden rows is left to the program that opens it', async () => {
    expect((await edit(workbookWith(rows), { A3: '=SUBTOTAL(109,A1:A2)' })).report).toContain('A3: =SUBTOTAL')
  })

  test('a date with days added is shown as a date, and a difference of dates is not', async () => {
    const { report } = await edit(workbookWith(rows), { D3: '=B1+30', D4: '=D3-B1', E5: '=EDATE(B1,1)' })
    expect(report).toContain('D3: 2026-03-31 (=B1+30)\nD4: 30 (=D3-B1)\nE5: 2026-04-01')
  })

  test.each([
    ['=A1×2', '', '#ERROR!'],
    ['=A1)+(A2', '', 'do not pair up'],
    ['=A1:A2*2', '', '#SPILL!'],
    ['=@A1:A2', '', 'cannot be stored'],
    ['=A1+*2', '<workbookPr date1904="1"/>', '#ERROR!'],
  ])('%s %s is refused', async (formula, settings, cause) => {
    await expect(edit(workbookWith(rows, { settings }), { D1: formula })).rejects.toThrow(cause)
  })
})
