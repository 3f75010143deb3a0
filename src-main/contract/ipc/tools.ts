import { z } from 'zod'
import { toolFileSchema } from '../tool-definition.ts'
import type { AddedTool, SessionEvent, ToolEntry } from '../workbench.ts'
import { listing, method } from './method.ts'

const templateSchema = z.enum(['debian-package', 'python-package', 'script', 'blank'])
export type ToolTemplate = z.infer<typeof templateSchema>

const tool = z.strictObject({ file: z.string() })
const draft = tool.extend({ text: z.string() })
const added = z.custom<AddedTool>()
const session = z.strictObject({ sessionId: z.string() })
const cells = z.int().min(1).max(10_000)
const size = z.strictObject({ columns: cells, rows: cells })

export const toolMethods = {
  'tools.list': method(z.void(), listing(toolFileSchema)),
  'tools.entries': method(z.void(), z.array(z.custom<ToolEntry>())),
  'tools.create': method(z.strictObject({ template: templateSchema, name: z.string().trim().min(1) }), added),
  /** Without `dropped`, asks for a file, and gives nothing when the user cancels. */
  'tools.import': method(z.strictObject({ dropped: z.string().optional() }), added.optional()),
  'tools.duplicate': method(draft, added),
  /** Refuses when the file no longer holds `basedOn`. */
  'tools.save': method(draft.extend({ basedOn: z.string() }), z.void()),
  'tools.delete': method(tool, z.void()),
  'tools.reveal': method(tool, z.void()),

  'tools.verify': method(draft.extend({ rebuild: z.boolean() }), session),
  'tools.try': method(draft.extend({ sample: z.string().optional(), size }), session),
  /** Waits for news. The window asks again when it has shown them, so a flood of output cannot outrun it. */
  'tools.next': method(session, z.array(z.custom<SessionEvent>())),
  'tools.type': method(session.extend({ text: z.string() }), z.void()),
  'tools.resize': method(session.extend({ size }), z.void()),
  'tools.stop': method(session, z.void()),
}
