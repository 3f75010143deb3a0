import { z } from 'zod'
import { problemSchema } from '../errors.ts'

export function method<Input extends z.ZodType, Output extends z.ZodType>(input: Input, output: Output) {
  return { input, output }
}

const brokenFileSchema = z.object({ file: z.string(), problem: problemSchema })
export type BrokenFile = z.infer<typeof brokenFileSchema>

/** The files of one kind in the workspace. One that cannot be read does not hide the rest. */
export function listing<Item extends z.ZodType>(item: Item) {
  return z.object({ items: z.array(item), broken: z.array(brokenFileSchema) })
}
