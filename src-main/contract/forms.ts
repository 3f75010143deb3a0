import { z } from 'zod'
import type { Unreadable } from './errors.ts'

export const formLimits = { megabytes: 200, pages: 500, megapixels: 100 } as const
export const formExtensions = ['.pdf', '.png', '.jpg', '.jpeg', '.tif', '.tiff', '.webp', '.heic', '.heif']
export const formTypesInWords = 'PDF, PNG, JPEG, TIFF, WebP and HEIC'

/** Below this confidence a value is worth a look. */
export const DOUBTFUL_BELOW = 80

export const dataTypeSchema = z.enum([
  'string',
  'numeric',
  'date',
  'email',
  'phone',
  'currency',
  'signature',
  'boolean',
])
export type DataType = z.infer<typeof dataTypeSchema>

/** Fractions of the page, from its top left. */
const fieldBoxSchema = z.object({
  x: z.number(),
  y: z.number(),
  width: z.number().positive(),
  height: z.number().positive(),
})
export type FieldBox = z.infer<typeof fieldBoxSchema>

/** What a template asks of a column's values. Only `required` has a bearing on an empty one. */
export const rulesSchema = z.object({
  required: z.boolean().optional(),
  /** `#` is a digit, `@` a letter, `?` any character and `*` any text. */
  pattern: z.string().max(100).optional(),
  one_of: z.array(z.string()).optional(),
  check: z.enum(['date', 'iban', 'luhn']).optional(),
  /** The names of the fields that add up to this one. */
  sum_of: z.array(z.string()).optional(),
})
export type Rules = z.infer<typeof rulesSchema>

/** The box of a field that was asked for and not found. */
export const WHOLE_PAGE: FieldBox = { x: 0, y: 0, width: 1, height: 1 }
export const hasPlace = ({ box }: { box: FieldBox }) => box.width < 1 || box.height < 1

export const fieldSchema = z.object({
  name: z.string().min(1),
  value: z.union([z.string(), z.boolean()]),
  confidence: z.number().min(0).max(100),
  expected_data_type: dataTypeSchema,
  expected_length: z.int().positive().nullable(),
  label: z.string(),
  page: z.int().positive(),
  box: fieldBoxSchema,
  /** A date as `YYYY-MM-DD`, or an amount as a plain decimal. Absent when the text is ambiguous. */
  normalized: z.string().optional(),
  /** Set when the value is not the reader's own. */
  read_by: z.enum(['model', 'user']).optional(),
  rules: rulesSchema.optional(),
  /** The rule that the value breaks, as a sentence. */
  fault: z.string().optional(),
})
export type Field = z.infer<typeof fieldSchema>

export const cellSchema = fieldSchema
  .pick({ confidence: true, page: true, box: true, normalized: true, read_by: true })
  .extend({ value: z.string() })
export type Cell = z.infer<typeof cellSchema>

/** A list, such as an invoice's line items. Each row has a cell for every column. */
export const tableSchema = z.object({
  page: z.int().positive(),
  columns: z.array(z.string()),
  rows: z.array(z.array(cellSchema)),
})
export type Table = z.infer<typeof tableSchema>

/** Writing that no field or table took. `text` is empty where the ink reads as nothing, as with a circled word. */
export const unclaimedSchema = z.object({ text: z.string(), page: z.int().positive(), box: fieldBoxSchema })
export type Unclaimed = z.infer<typeof unclaimedSchema>

export const isDoubtful = ({ confidence, read_by, fault }: Pick<Field, 'confidence' | 'read_by' | 'fault'>) =>
  fault !== undefined || (read_by !== 'user' && confidence < DOUBTFUL_BELOW)

const pointSchema = z.tuple([z.number(), z.number()])

const formPageSchema = z.object({
  /** In pixels, as it was read. */
  width: z.number().positive(),
  height: z.number().positive(),
  /** Degrees clockwise by which the form lies turned on the page. */
  angle: z.number(),
  /** Set when perspective was removed. */
  photo: z
    .object({
      /** Where the flat page's corners are, from its top left and clockwise, as fractions of the picture. */
      corners: z.tuple([pointSchema, pointSchema, pointSchema, pointSchema]),
      /** Of the flat page, in pixels. */
      width: z.int().positive(),
      height: z.int().positive(),
    })
    .optional(),
  /** Where the form's own print is on the flat page, coarsely and compressed. Copies are aligned to it. */
  print: z.string().optional(),
  /** A digest of its words, by which pages of one layout are known. No word can be read from it. */
  wording: z.string().optional(),
  /** What older results have in place of `print`: the centre x, centre y and width of some printed phrases. */
  landmarks: z.array(z.tuple([z.number(), z.number(), z.number()])),
})
export type FormPage = z.infer<typeof formPageSchema>
/** How a page lies in its file. */
export type Lie = Pick<FormPage, 'width' | 'height' | 'angle' | 'photo'>

/** The first and the last, counting from 1. */
export const pageRangeSchema = z.tuple([z.int().positive(), z.int().positive()])
export type PageRange = z.infer<typeof pageRangeSchema>

/** How a document writes dates and amounts. */
const habitsSchema = z.object({
  order: z.enum(['day first', 'month first']).optional(),
  mark: z.enum(['.', ',']).optional(),
})

/** What is read from one document. Its pages count from its own first. Any result also serves as a template. */
export const formResultSchema = z.object({
  version: z.number().default(1),
  source: z.string(),
  /** Where it lies in its file. Without this, it is the whole file. */
  source_pages: pageRangeSchema.optional(),
  /** The blank pages of the file that lie in it or beside it. */
  blank_pages: z.array(z.int().positive()).optional(),
  /** The name of the template that it was read by, or `Layout N` among the unknown documents of its file. */
  kind: z.string().optional(),
  /** The words that were asked for, which are then its fields. */
  asked: z.array(z.string()).optional(),
  /** What the text around the asked fields shows, since that is not kept. */
  habits: habitsSchema.optional(),
  fields: z.array(fieldSchema),
  tables: z.array(tableSchema).optional(),
  unclaimed: z.array(unclaimedSchema).optional(),
  /** The source of the template that it was read by, which gave the fields their names and types. */
  template: z.string().optional(),
  warnings: z.array(z.string()).optional(),
  pages: z.array(formPageSchema).default([]),
})
export type FormResult = z.infer<typeof formResultSchema>

/** Which page of its file a document's page is. */
export const pageInFile = ({ source_pages }: Pick<FormResult, 'source_pages'>, page: number) =>
  (source_pages?.[0] ?? 1) + page - 1

export const exportFormatSchema = z.enum(['json', 'csv', 'xlsx', 'pdf', 'schema'])
export type ExportFormat = z.infer<typeof exportFormatSchema>
export const exportExtensions: Record<ExportFormat, string> = {
  json: '.json',
  csv: '.csv',
  xlsx: '.xlsx',
  pdf: '.pdf',
  schema: '.schema.json',
}

/** In place of a template's name: whichever saved one fits. */
export const AUTO_TEMPLATE = 'auto'

export interface TemplateList {
  items: TemplateSummary[]
  unreadable: Unreadable[]
}

export interface TemplateSummary {
  name: string
  source: string
  fieldCount: number
}

export interface OcrLanguage {
  /** Tesseract's, such as `deu`. */
  code: string
  name: string
  installed: boolean
  /** The OCR models read it, so Tesseract's data for it is used only where they are missing. */
  builtIn: boolean
}

/** In bytes. */
export interface ModelDownload {
  done: number
  total: number
}

/** Where a model gets the labels and values of a form that it refines. */
export interface WhatIsSent {
  endpoint: string
  isLocal: boolean
  sendsPictures: boolean
}

export interface FormTable {
  columns: string[]
  rows: (string | boolean)[][]
}

/** A file that gave no document, and why. */
export interface LeftOut {
  source: string
  reason: string
}

/** What a result holds, and how much of it needs a person's look. */
export interface FormTally {
  fieldCount: number
  tableCount: number
  /** Fields and cells. */
  doubtfulCount: number
  unclaimedCount: number
  warningCount: number
}
