import { z } from 'zod'
import type { Problem } from '../errors.ts'
import {
  exportFormatSchema,
  fieldSchema,
  formResultSchema,
  tableSchema,
  unclaimedSchema,
  type Field,
  type FormResult,
  type FormTally,
  type OcrLanguage,
  type PageRange,
  type TemplateList,
  type WhatIsSent,
} from '../forms.ts'
import { command, gives, takes } from './method.ts'

/** One reading of a document, with the user's corrections in it. */
export const readingSchema = z.object({
  result: formResultSchema,
  /** The template that it was read with, or saved as. */
  template: z.string().optional(),
  /** Corrections from an earlier reading, for which this one has no field or cell. */
  leftOver: z.array(fieldSchema).default([]),
  /** As the reader gave them. What the result has beside these, or lacks, is the user's doing. */
  found: formResultSchema.pick({ tables: true, unclaimed: true }).optional(),
})
export type Reading = z.infer<typeof readingSchema>

const template = z.string().trim().min(1, 'give the template a name')

/** How to read. With none of these, the fields are found afresh. */
export const waySchema = z.object({
  template: template.optional(),
  /** By `template`, even where that does not fit. */
  anyway: z.boolean().optional(),
  /** By whichever saved template fits. */
  auto: z.boolean().optional(),
  asked: z.array(z.string()).optional(),
})
export type Way = z.infer<typeof waySchema>

/** A field of a template, as it is to be. `name` is its present one, also in `sum_of`. */
const columnSchema = fieldSchema.pick({ name: true, label: true, expected_data_type: true, rules: true })
export type TemplateColumn = z.infer<typeof columnSchema>

export interface DocumentSummary extends FormTally {
  id: string
  path: string
  addedAt: number
  /** `damaged` is about what Botyard stored, and `failed` about the user's file. */
  status: 'waiting' | 'reading' | 'stopped' | 'failed' | 'damaged' | 'done'
  pages?: { done: number; total: number }
  /** On one that is done, this is why its template was not used. */
  problem?: Problem
  /** Rises whenever a new reading replaces the fields. */
  revision: number
  template?: string
  asked?: string[]
  /** Where it lies in its file. */
  sourcePages?: PageRange
  blankPages?: number[]
  /** Of its first page, by which unknown layouts are grouped. */
  wording?: string
  /** The same for documents with the same values. */
  contentKey?: string
  correctedCount: number
  leftOverCount: number
  hasEarlierReading: boolean
}

/** `items` replace all but the first and last few, so that a keystroke sends one item however many there are. */
export interface Splice<Item> {
  keepFirst: number
  keepLast: number
  items: Item[]
}
const spliceOf = <Item>(item: z.ZodType<Item, Item>) =>
  z.strictObject({ keepFirst: z.int().nonnegative(), keepLast: z.int().nonnegative(), items: z.array(item) })

const editSchema = z.strictObject({
  revision: z.number(),
  fields: spliceOf(fieldSchema),
  tables: spliceOf(tableSchema),
  unclaimed: spliceOf(unclaimedSchema),
})
export type Edit = z.infer<typeof editSchema>

const one = z.strictObject({ id: z.string() })
const some = z.strictObject({ ids: z.array(z.string()) })
/** The documents, and sentences about what was left out of a folder. */
type AddedForms = Record<'ids' | 'notices', string[]>
const model = z.string().trim().min(1)
const language = z.strictObject({ code: z.string() })

export const formMethods = {
  'forms.list': gives<DocumentSummary[]>(),
  'forms.pickFiles': gives<string[]>(),
  /** Takes files and folders that were picked or dropped. */
  'forms.add': takes(z.strictObject({ paths: z.array(z.string()), ...waySchema.shape })).gives<AddedForms>(),
  'forms.addSamples': gives<AddedForms>(),
  'forms.stop': command,
  /** Queues those that were stopped or have failed. */
  'forms.retry': takes(some),
  'forms.readAgain': takes(some.extend(waySchema.shape)),
  /** Makes a new document of this page and those after it. */
  'forms.split': takes(one.extend({ page: z.int().min(2) })),
  /** With the next document of its file. */
  'forms.join': takes(one),
  /** Swaps the reading with the one before it. */
  'forms.restore': takes(one),
  'forms.dismissProblem': takes(one),
  'forms.remove': takes(some),
  /** Brings back what was removed since the app started. */
  'forms.undoRemove': takes(some),
  'forms.reveal': takes(one),
  'forms.open': takes(one).gives<Omit<Reading, 'found'> & { revision: number }>(),
  'forms.results': takes(some).gives<FormResult[]>(),
  'forms.picture': takes(one.extend({ page: z.int().positive() })).gives<Uint8Array<ArrayBuffer>>(),
  /** What is written in a field's box, if that can be told. */
  'forms.readBox': takes(one.extend({ field: fieldSchema })).gives<Field | undefined>(),
  'forms.save': takes(editSchema.extend(one.shape)),

  'formTemplates.list': gives<TemplateList>(),
  'formTemplates.save': takes(one.extend({ name: template })),
  'formTemplates.columns': takes(z.strictObject({ name: template })).gives<TemplateColumn[]>(),
  /** Changes the template, and every document that was read with it. */
  'formTemplates.setColumns': takes(z.strictObject({ name: template, columns: z.array(columnSchema).min(1) })),
  'formTemplates.remove': takes(z.strictObject({ name: template })),

  'formModel.whatIsSent': takes(z.strictObject({ model })).gives<WhatIsSent>(),
  /** Stores nothing: the window takes the answer as an edit, which can be undone. */
  'formModel.improve': takes(one.extend({ model })).gives<FormResult>(),
  'formModel.cancel': command,

  /** Gives the files or the folder that were written, and none when the user cancels. */
  'formExport.save': takes(z.strictObject({ ids: some.shape.ids.min(1), format: exportFormatSchema })).gives<
    string[]
  >(),
  'formExport.showLast': command,

  /** Has `ocrModels.downloading` pushed, now and at each change. */
  'ocrModels.follow': command,

  'formLanguages.list': gives<OcrLanguage[]>(),
  'formLanguages.add': takes(language),
  'formLanguages.cancel': command,
  'formLanguages.addFile': command,
  'formLanguages.remove': takes(language),
}
