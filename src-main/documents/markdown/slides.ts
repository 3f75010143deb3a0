import { format, isDateFormat } from 'numfmt'
import { orUndefined } from '../../contract/errors.ts'
import type { Archive } from '../office/archive.ts'
import { DAYS_TO_1904 } from '../office/workbook.ts'
import { attribute, childOf, childrenOf, descendants, textIn, type Element } from '../office/xml.ts'
import { paragraphs, tableOf } from './table.ts'

/** The files of the slides, in the order in which they are shown. */
export function slidesOf(archive: Archive): string[] {
  const relations = archive.relationsOf(archive.main)
  const idOf = ({ attributes }: Element) => Object.entries(attributes).find(([name]) => name.endsWith(':id'))?.[1]
  return childrenOf(childOf(archive.xml(archive.main), 'sldIdLst')).map(
    (entry) => relations.find(({ id }) => id === idOf(entry))?.path ?? '',
  )
}

const roleOf = (shape: Element) => attribute(descendants(shape, 'ph')[0], 'type') ?? ''

export function linesIn(shape?: Element): string {
  const lineOf = (paragraph: Element) =>
    descendants(paragraph, 't', 'br')
      .map((part) => (part.name === 'br' ? '\n' : textIn(part)))
      .join('')
  const indentOf = (paragraph: Element) =>
    '  '.repeat(Math.min(8, Number(attribute(childOf(paragraph, 'pPr'), 'lvl') ?? 0)))
  return descendants(shape, 'p')
    .filter(lineOf)
    .map((paragraph) => indentOf(paragraph) + lineOf(paragraph))
    .join('\n')
}

/** By the values that it keeps a copy of. */
export function chartOf(chart?: Element): string {
  const firstDay = /^(1|true)$/.test(attribute(childOf(chart, 'date1904'), 'val') ?? '') ? DAYS_TO_1904 : 0
  const valuesIn = (part?: Element) => {
    const values: string[] = []
    for (const point of descendants(part, 'pt'))
      values[Math.min(10_000, Number(attribute(point, 'idx')))] ??= textIn(childOf(point, 'v'))
    const code = textIn(descendants(part, 'formatCode')[0])
    const areDates = orUndefined(() => isDateFormat(code)) && /[yd]/i.test(code)
    return Array.from(values, (value) =>
      areDates && Number(value) ? format('yyyy-mm-dd', Number(value) + firstDay) : value,
    )
  }
  const series = descendants(chart, 'ser')
  const labels = valuesIn(childOf(series[0], 'cat') ?? childOf(series[0], 'xVal'))
  const rows = series.map((one) => [
    descendants(childOf(one, 'tx'), 'v').map(textIn).join(' '),
    ...valuesIn(childOf(one, 'val') ?? childOf(one, 'yVal')),
  ])
  return paragraphs([
    `[Chart] ${linesIn(childOf(childOf(chart, 'chart'), 'title'))}`,
    tableOf([['', ...labels], ...rows]),
  ])
}

export function slideToMarkdown(archive: Archive, path: string): string {
  const slide = archive.xml(path)
  const shapes = descendants(slide, 'sp', 'tbl', 'pic', 'Fallback').map((shape) => {
    if (shape.name === 'tbl') return tableOf(childrenOf(shape, 'tr').map((row) => childrenOf(row, 'tc').map(linesIn)))
    if (shape.name === 'pic') return `[Picture] ${attribute(descendants(shape, 'cNvPr')[0], 'descr') ?? ''}`
    const text = shape.name === 'sp' && roleOf(shape) !== 'sldNum' && linesIn(shape)
    return text && /title/i.test(roleOf(shape)) ? `### ${text.replaceAll('\n', ' ')}` : text
  })
  const notes = descendants(archive.xml(archive.related(path, 'notesSlide')[0]), 'sp')
    .filter((shape) => roleOf(shape) === 'body')
    .map(linesIn)
    .join('\n')
  // The older kind of comment holds plain text, and the newer one paragraphs and replies.
  const comments = archive
    .related(path, 'comments')
    .flatMap((file) => descendants(archive.xml(file), 'cm'))
    .map((comment) => `[Comment] ${textIn(childOf(comment, 'text')) || linesIn(comment)}`)
  return paragraphs([
    attribute(slide, 'show') === '0' && '[This slide is hidden.]',
    ...shapes,
    ...archive.related(path, 'chart').map((chart) => chartOf(archive.xml(chart))),
    ...archive.related(path, 'diagramData').map((diagram) => linesIn(archive.xml(diagram))),
    notes && `[Notes] ${notes}`,
    ...comments,
  ])
}
