import { z } from 'zod'
import { timingSchema, type ShownJob, type ShownWatch, type WatchedTable } from '../automations.ts'
import { botChangesSchema } from '../bot.ts'
import type { BrokenFile } from '../errors.ts'
import { exportFormatSchema } from '../forms.ts'
import { flatRequestSchema } from '../run-request.ts'
import { gives, takes } from './method.ts'

export interface AutomationList {
  jobs: ShownJob[]
  watches: ShownWatch[]
  brokenJobs: BrokenFile[]
  brokenWatches: BrokenFile[]
  /** False when the config turns schedules off. */
  enabled: boolean
  startsAtLogin: boolean
}

const id = z.string().min(1)
const one = z.strictObject({ id })
const ofKind = one.extend({ kind: z.enum(['schedule', 'folder']) })

export const automationMethods = {
  'automations.list': gives<AutomationList>(),
  /** The next times, or why the timing cannot be used. */
  'automations.preview': takes(timingSchema).gives<number[]>(),
  /** This and the next make a new one without `id`, and give the id. */
  'automations.saveSchedule': takes(
    flatRequestSchema
      .required({ bot: true })
      .pick({ task: true, bot: true, folder: true, access: true })
      .extend({
        id: id.optional(),
        timing: timingSchema,
        /** A new schedule takes the rest of its request from a run, or from the unsaved edits to its bot. */
        from: z.union([z.strictObject({ runId: id }), z.strictObject({ changes: botChangesSchema })]).optional(),
      }),
  ).gives<string>(),
  'automations.saveFolder': takes(
    z.strictObject({
      id: id.optional(),
      folder: z.string().min(1),
      template: z.string().min(1),
      bot: z.strictObject({ name: id, task: z.string() }).optional(),
    }),
  ).gives<string>(),
  'automations.pause': takes(ofKind.extend({ paused: z.boolean() })),
  'automations.delete': takes(ofKind),
  'automations.runNow': takes(one),
  /** The latest rows, newest first. */
  'automations.table': takes(one).gives<WatchedTable>(),
  'automations.retry': takes(one),
  /** Gives the files that were written, and none when the user cancels. */
  'automations.export': takes(one.extend({ format: exportFormatSchema.exclude(['schema', 'pdf']) })).gives<string[]>(),
  'automations.startAtLogin': takes(z.strictObject({ on: z.boolean() })),
}
