import { z } from 'zod'
import type { Listing } from '../errors.ts'
import type { ToolFile } from '../tool-definition.ts'
import type { AddedTool, SessionEvent, ToolEntry } from '../workbench.ts'
import { gives, takes } from './method.ts'

const templateSchema = z.enum(['debian-package', 'python-package', 'script', 'blank'])
export type ToolTemplate = z.infer<typeof templateSchema>

const tool = z.strictObject({ file: z.string() })
const draft = tool.extend({ text: z.string() })
const session = z.strictObject({ sessionId: z.string() })
const cells = z.int().min(1).max(10_000)
const size = z.strictObject({ columns: cells, rows: cells })

export const toolMethods = {
  'tools.list': gives<Listing<ToolFile>>(),
  'tools.entries': gives<ToolEntry[]>(),
  'tools.create': takes(
    z.strictObject({ template: templateSchema, name: z.string().trim().min(1) }),
  ).gives<AddedTool>(),
  /** Without `dropped`, asks for a file, and gives nothing when the user cancels. */
  'tools.import': takes(z.strictObject({ dropped: z.string().optional() })).gives<AddedTool | undefined>(),
  'tools.duplicate': takes(draft).gives<AddedTool>(),
  /** Refuses when the file no longer holds `basedOn`. */
  'tools.save': takes(draft.extend({ basedOn: z.string() })),
  'tools.delete': takes(tool),
  'tools.reveal': takes(tool),

  'tools.verify': takes(draft.extend({ rebuild: z.boolean() })).gives<{ sessionId: string }>(),
  'tools.try': takes(draft.extend({ sample: z.string().optional(), size })).gives<{ sessionId: string }>(),
  /** Waits for news. The window asks again when it has shown them, so a flood of output cannot outrun it. */
  'tools.next': takes(session).gives<SessionEvent[]>(),
  'tools.type': takes(session.extend({ text: z.string() })),
  'tools.resize': takes(session.extend({ size })),
  'tools.stop': takes(session),
}
