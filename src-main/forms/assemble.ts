// Makes documents of the pages that were read from one file.
import { parse } from 'node:path'
import { VERSIONS } from '../contract/format-versions.ts'
import type { Field, FormResult } from '../contract/forms.ts'
import { best } from '../documents/geometry.ts'
import { layoutsOf, wordingIn } from './common/kinds.ts'
import { namer } from './fields/wording.ts'
import type { TextLine } from './page-text.ts'
import type { PageReading } from './read-page.ts'
import { doubtfulStarts, splitPile, type PiledPage } from './split/split.ts'

export interface Pile {
  source: string
  /** Which page of the file the first reading is of, counting from 1. */
  first: number
  readings: PageReading[]
  templates: FormResult[]
  /** A document that fits none of them is worth a warning. */
  expectsTemplate: boolean
}

export interface AssembledDocument {
  result: FormResult
  /** Of each page. */
  text: TextLine[][]
}

/** A page's `matches` counts through the pages of all templates. */
function matchOf({ matches }: PageReading, templates: FormResult[]) {
  const all = templates.flatMap(({ pages }, template) => pages.map((_, page) => ({ template, page })))
  return matches === undefined ? undefined : all[matches]
}

export function wholeOf(pile: Pile): AssembledDocument {
  const last = pile.readings.length - 1
  return documentAt(pile, [0, last], [0, last])
}

export function documentsIn(pile: Pile): AssembledDocument[] {
  const { readings, templates } = pile
  const pages = readings.map((reading): PiledPage => {
    const { page, fields, tables = [], isBlank = false, cues } = reading
    const hasAnswers = tables.length > 0 || fields.some(({ value }) => value)
    const shape = page.width / page.height
    return { ...cues, isBlank, match: matchOf(reading, templates), wording: page.wording, hasAnswers, shape }
  })
  const ranges = splitPile(pages)
  if (ranges.length === 1) return [withDoubts(wholeOf(pile), doubtfulStarts(pages))]
  const documents = ranges.map((range, index) =>
    documentAt(pile, range, [index === 0 ? 0 : range[0], (ranges[index + 1]?.[0] ?? readings.length) - 1]),
  )
  const unknown = documents.map(({ result }) => result).filter(({ kind }) => kind === undefined)
  const layouts = layoutsOf(unknown.map(wordingIn))
  for (const [index, result] of unknown.entries()) result.kind = `Layout ${(layouts[index] ?? 0) + 1}`
  return documents
}

function withDoubts({ result, text }: AssembledDocument, starts: number[]): AssembledDocument {
  if (starts.length === 0 || result.template) return { result, text }
  const pages = `${starts.length > 1 ? 'pages' : 'page'} ${starts.map((index) => index + 1).join(', ')}`
  const warning = `Another document may begin on ${pages}, with a title of its own. If so, split it there.`
  return { result: { ...result, warnings: [...(result.warnings ?? []), warning] }, text }
}

/** It lists the blank pages within `reach`, so that each page of the file is accounted for once. */
function documentAt(pile: Pile, [from, to]: [number, number], reach: [number, number]): AssembledDocument {
  const { source, first, templates, expectsTemplate } = pile
  const all = pile.readings.slice(from, to + 1)
  const matches = all.map((reading) => matchOf(reading, templates))
  const fitting = matches.flatMap((match) => match?.template ?? [])
  const chosen = best(fitting, (template) => -fitting.filter((other) => other === template).length)
  const template = templates[chosen ?? -1]
  const used = template?.pages.map((_, page) =>
    matches.findIndex((match) => match?.template === chosen && match?.page === page),
  )
  // What is on another page has no column to go to, and a warning says so.
  const readings = all.map((reading, index) =>
    !used || used.includes(index) ? reading : { ...reading, tables: [], unclaimed: [] },
  )
  const unfit = expectsTemplate && { warnings: ['It fits no template, and was read without one.'] }
  const unclaimed = readings.flatMap(({ unclaimed = [] }, index) =>
    unclaimed.map((one) => ({ ...one, page: index + 1 })),
  )
  const blank = pile.readings.flatMap(({ isBlank }, index) =>
    isBlank && index >= reach[0] && index <= reach[1] ? first + index : [],
  )
  const result: FormResult = {
    source,
    source_pages: [first + from, first + to],
    ...(blank.length > 0 && { blank_pages: blank }),
    ...(template && used ? byTemplate(readings, template, used) : { fields: namedFields(readings), ...unfit }),
    ...tablesOf(readings),
    ...(unclaimed.length > 0 && { unclaimed }),
    pages: readings.map(({ page }) => page),
    version: VERSIONS.formResult,
  }
  return { result, text: all.map(({ text = [] }) => text) }
}

function namedFields(readings: PageReading[]): Field[] {
  const nameFor = namer()
  return readings.flatMap(({ fields }, index) =>
    fields.map(({ box, ...field }) => ({ ...field, name: nameFor(field.name), page: index + 1, box })),
  )
}

function tablesOf(readings: PageReading[]): Pick<FormResult, 'tables'> {
  const tables = readings.flatMap(({ tables = [] }, index) =>
    tables.map(({ columns, rows }) => ({
      page: index + 1,
      columns,
      rows: rows.map((row) => row.map(({ box, ...cell }) => ({ ...cell, page: index + 1, box }))),
    })),
  )
  return tables.length > 0 ? { tables } : {}
}

/** `used` tells which reading is each page of the template. */
function byTemplate(readings: PageReading[], template: FormResult, used: number[]) {
  const fields = template.fields.map(({ read_by, ...field }): Field => {
    const index = used[field.page - 1] ?? -1
    const { box, ...read } = readings[index]?.fields.find(({ name }) => name === field.name) ?? { box: field.box }
    const unread = { value: typeof field.value === 'boolean' ? false : '', confidence: 0 }
    return { ...field, ...unread, ...read, page: Math.max(0, index) + 1, box }
  })
  const warnings = [
    ...used.flatMap((index, page) =>
      index < 0 && template.fields.some((field) => field.page === page + 1)
        ? `Page ${page + 1} of the template was not found, so its fields are empty.`
        : [],
    ),
    ...readings.flatMap(({ isBlank }, index) =>
      isBlank || used.includes(index)
        ? []
        : `Page ${index + 1} was not read: it is not in the template, or repeats a page.`,
    ),
  ]
  const kind = template.kind ?? parse(template.source).name
  return { fields, template: template.source, kind, ...(warnings.length > 0 && { warnings }) }
}
