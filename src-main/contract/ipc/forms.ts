import { z } from 'zod'
import type { Problem } from '../errors.ts'
import type { Tally } from '../form-checks.ts'
import {
  exportFormatSchema,
  fieldSchema,
  formResultSchema,
  tableSchema,
  unclaimedSchema,
  type ModelDownload,
  type OcrLanguage,
  type TemplateList,
  type WhatIsSent,
} from '../forms.ts'
import { method } from './method.ts'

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

export interface DocumentSummary extends Tally {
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
const added = z.object({ ids: z.array(z.string()), notices: z.array(z.string()) })
const template = z.string().trim().min(1, 'give the template a name')
const model = z.string().trim().min(1)
const language = z.strictObject({ code: z.string() })

export const formMethods = {
  'forms.list': method(z.void(), z.custom<DocumentSummary[]>()),
  'forms.pickFiles': method(z.void(), z.array(z.string())),
  /** Takes files and folders that were picked or dropped. */
  'forms.add': method(z.strictObject({ paths: z.array(z.string()), template: template.optional() }), added),
  'forms.addSamples': method(z.void(), added),
  'forms.stop': method(z.void(), z.void()),
  /** Queues those that were stopped or have failed. */
  'forms.retry': method(some, z.void()),
  'forms.readAgain': method(some.extend({ template: template.optional() }), z.void()),
  /** Swaps the reading with the one before it. */
  'forms.restore': method(one, z.void()),
  'forms.dismissProblem': method(one, z.void()),
  'forms.remove': method(some, z.void()),
  'forms.reveal': method(one, z.void()),
  'forms.open': method(one, readingSchema.omit({ found: true }).extend({ revision: z.number() })),
  'forms.results': method(some, z.array(formResultSchema)),
  'forms.picture': method(one.extend({ page: z.int().positive() }), z.custom<Uint8Array<ArrayBuffer>>()),
  /** What is written in a field's box, if that can be told. */
  'forms.readBox': method(one.extend({ field: fieldSchema }), fieldSchema.optional()),
  'forms.save': method(editSchema.extend(one.shape), z.void()),

  'formTemplates.list': method(z.void(), z.custom<TemplateList>()),
  'formTemplates.save': method(one.extend({ name: template }), z.void()),
  'formTemplates.remove': method(z.strictObject({ name: template }), z.void()),

  'formModel.whatIsSent': method(z.strictObject({ model }), z.custom<WhatIsSent>()),
  /** Stores nothing: the window takes the answer as an edit, which can be undone. */
  'formModel.improve': method(one.extend({ model }), formResultSchema),
  'formModel.cancel': method(z.void(), z.void()),

  /** Gives the files or the folder that were written, and none when the user cancels. */
  'formExport.save': method(
    z.strictObject({ ids: z.array(z.string()).min(1), format: exportFormatSchema }),
    z.array(z.string()),
  ),
  'formExport.showLast': method(z.void(), z.void()),

  /** Has `ocrModels.downloading` pushed, now and at each change. */
  'ocrModels.follow': method(z.void(), z.void()),

  'formLanguages.list': method(z.void(), z.custom<OcrLanguage[]>()),
  'formLanguages.add': method(language, z.void()),
  'formLanguages.cancel': method(z.void(), z.void()),
  'formLanguages.addFile': method(z.void(), z.void()),
  'formLanguages.remove': method(language, z.void()),
}

export interface FormPushes {
  'forms.changed': { changed: DocumentSummary[]; removed: string[] }
  /** With no download, it has ended. */
  'formLanguages.downloading': { download?: { code: string; completed: number; total: number } }
  'ocrModels.downloading': { download?: ModelDownload }
}
