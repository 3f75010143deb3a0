// Office files, written by hand so that each test shows what is in its own.
import { strFromU8, strToU8, unzipSync, zipSync } from 'fflate'

const RELATION = 'http://schemas.openxmlformats.org/officeDocument/2006/relationships'

export const zipOf = (parts: Record<string, string | Uint8Array>) =>
  Buffer.from(
    zipSync(
      Object.fromEntries(
        Object.entries(parts).map(([name, part]) => [name, typeof part === 'string' ? strToU8(part) : part]),
      ),
    ),
  )

export const partsOf = (bytes: Uint8Array) =>
  Object.fromEntries(Object.entries(unzipSync(bytes)).map(([name, part]) => [name, strFromU8(part)]))

/** Each is a type and a target. Their ids count from `r1`. */
export const relations = (...list: [string, string][]) =>
  `<Relationships xmlns="http://schemas.openxmlformats.org/package/2006/relationships">${list
    .map(([type, target], index) => `<Relationship Id="r${index + 1}" Type="${RELATION}/${type}" Target="${target}"/>`)
    .join('')}</Relationships>`

/** Styles 1 to 4 are a date, an amount, a percentage and text. */
export function workbookWith(rows: string, { after = '', second = '', settings = '', parts = {} } = {}) {
  const sheet = (data: string, rest = '') =>
    `<worksheet><dimension ref="A1"/><sheetData>${data}</sheetData>${rest}</worksheet>`
  return zipOf({
    '[Content_Types].xml': '<Types><Override PartName="/xl/calcChain.xml" ContentType="x.calcChain+xml"/></Types>',
    '_rels/.rels': relations(['officeDocument', 'xl/workbook.xml']),
    'xl/workbook.xml': `<workbook xmlns:r="${RELATION}">${settings}<sheets><sheet name="Data" r:id="r1"/><sheet name="Other one" r:id="r2"/></sheets></workbook>`,
    'xl/_rels/workbook.xml.rels': relations(
      ['worksheet', 'one.xml'],
      ['worksheet', '/xl/two.xml'],
      ['styles', 'styles.xml'],
      ['calcChain', 'calcChain.xml'],
    ),
    'xl/styles.xml': `<styleSheet><cellXfs count="5">${[0, 14, 4, 9, 49].map((id) => `<xf numFmtId="${id}"/>`).join('')}</cellXfs></styleSheet>`,
    'xl/calcChain.xml': '<calcChain/>',
    'xl/one.xml': sheet(rows, after),
    'xl/two.xml': sheet(second),
    ...parts,
  })
}
