import {
  Document,
  ExternalHyperlink,
  HeadingLevel,
  LevelFormat,
  Packer,
  Paragraph,
  Table,
  TableCell,
  TableRow,
  TextRun,
  WidthType,
} from 'docx'
import type { IParagraphOptions, IRunOptions, ParagraphChild } from 'docx'
import { marked, type MarkedToken, type Token, type Tokens } from 'marked'
import { plainText, tokensOf } from './markdown-source.ts'

const HEADINGS = [
  HeadingLevel.HEADING_1,
  HeadingLevel.HEADING_2,
  HeadingLevel.HEADING_3,
  HeadingLevel.HEADING_4,
  HeadingLevel.HEADING_5,
  HeadingLevel.HEADING_6,
]
/** In twentieths of a point. */
const [INDENT, TEXT_WIDTH] = [400, 9000]
const DEEPEST = 8
const CODE = { font: 'Consolas' }

function runsOf(tokens: Token[] = [], style: IRunOptions = {}): ParagraphChild[] {
  return (tokens as MarkedToken[]).flatMap((token) => {
    const own = { strong: { bold: true }, em: { italics: true }, del: { strike: true }, codespan: CODE }[
      token.type as string
    ]
    if (token.type === 'link' && /^(https?|mailto):/i.test(token.href))
      return new ExternalHyperlink({
        link: token.href,
        children: runsOf(token.tokens, { ...style, style: 'Hyperlink' }),
      })
    if ('tokens' in token && token.tokens) return runsOf(token.tokens, { ...style, ...own })
    return plainText([token])
      .split('\n')
      .map((text, index) => new TextRun({ ...style, ...own, text, break: Number(index > 0) }))
  })
}

function tableOf({ header, rows }: Tokens.Table): Table {
  const weights = header.map(
    (_, column) =>
      6 +
      Math.min(
        40,
        [header, ...rows].reduce((most, row) => Math.max(most, row[column]?.text.length ?? 0), 0),
      ),
  )
  const columnWidths = weights.map((weight) =>
    Math.round((TEXT_WIDTH * weight) / weights.reduce((sum, one) => sum + one)),
  )
  const cellOf = ({ tokens, align, header: bold }: Tokens.TableCell, column: number) =>
    new TableCell({
      children: [
        new Paragraph({ children: runsOf(tokens, { bold }), alignment: align ?? undefined, spacing: { after: 0 } }),
      ],
      width: { size: columnWidths[column] ?? 0, type: WidthType.DXA },
      shading: bold ? { fill: 'EEEEEE' } : undefined,
    })
  return new Table({
    ...{
      columnWidths,
      width: { size: TEXT_WIDTH, type: WidthType.DXA },
      margins: { top: 50, bottom: 50, left: 90, right: 90 },
    },
    rows: [header, ...rows].map(
      (cells, index) => new TableRow({ tableHeader: index === 0 || undefined, children: cells.map(cellOf) }),
    ),
  })
}

export async function writeWord(markdown: string): Promise<{ bytes: Uint8Array; report: string }> {
  /** Each numbered list counts by itself, from its own start. */
  const starts: number[] = []
  function blocksOf(tokens: Token[], level = 0, options: IParagraphOptions = {}): (Paragraph | Table)[] {
    return (tokens as MarkedToken[]).flatMap((token, index) => {
      const own = index === 0 ? options : { indent: { left: INDENT * level } }
      if (token.type === 'space' || token.type === 'def') return []
      if (token.type === 'table') return [tableOf(token), new Paragraph({})]
      if (token.type === 'hr') return new Paragraph({ thematicBreak: true })
      if (token.type === 'heading')
        return new Paragraph({
          heading: HEADINGS[token.depth - 1],
          keepNext: true,
          spacing: { before: 240 },
          children: runsOf(token.tokens),
        })
      if (token.type === 'blockquote')
        return blocksOf(token.tokens, level + 1, { indent: { left: INDENT * (level + 1) } })
      if (token.type !== 'list')
        return new Paragraph({ ...own, children: runsOf([token], token.type === 'code' ? CODE : {}) })
      const depth = { level: Math.min(level, DEEPEST) }
      const marks = token.ordered
        ? { numbering: { ...depth, reference: String(starts.push(token.start || 1)) } }
        : { bullet: depth }
      return token.items.flatMap(({ tokens, task, checked }) => {
        const [first, ...rest] = tokens.filter(({ type }) => type !== 'checkbox')
        const box: Token[] = task ? [{ type: 'text', raw: '', text: checked ? '☑ ' : '☐ ' }] : []
        const lead = first && task ? { type: 'text', raw: '', text: '', tokens: [...box, first] } : first
        return blocksOf(lead ? [lead, ...rest] : [], level + 1, { ...marks, spacing: { after: 60 } })
      })
    })
  }
  const tokens = tokensOf(markdown)
  const children = blocksOf(tokens)
  let report = ''
  void marked.walkTokens(tokens, ({ type }) => {
    if (type === 'image') report = 'It has no pictures, but only their descriptions.'
  })
  const levelsFrom = (start: number) =>
    Array.from({ length: DEEPEST + 1 }, (_, level) => ({
      ...{ level, start, format: LevelFormat.DECIMAL, text: `%${level + 1}.` },
      style: { paragraph: { indent: { left: 720 * (level + 1), hanging: 360 } } },
    }))
  const document = new Document({
    ...{ creator: 'Botyard', lastModifiedBy: 'Botyard', sections: [{ children }] },
    styles: { default: { document: { run: { font: 'Calibri', size: 22 }, paragraph: { spacing: { after: 140 } } } } },
    numbering: { config: starts.map((start, index) => ({ reference: String(index + 1), levels: levelsFrom(start) })) },
  })
  return { bytes: await Packer.toBuffer(document), report }
}
