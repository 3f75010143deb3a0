import { join } from 'node:path'
import { afterAll } from 'vitest'
import { FormReader } from '../../src-main/forms/reader.ts'
import { testModels } from './ocr-models.ts'
import { scratchFolder } from './scratch.ts'

/** A reader with the OCR models, which is closed after the file's tests. */
export async function useReader() {
  const [reader, models] = [new FormReader(), await testModels()]
  afterAll(() => reader.close())
  const read = (name: string, bytes: Buffer | string, options = {}) =>
    reader.read(join(scratchFolder({ [name]: bytes }), name), { models, ...options })
  return { reader, read }
}

export const valuesOf = ({ fields }) => Object.fromEntries(fields.map(({ name, value }) => [name, value]))
