import { z } from 'zod'
import { timingSchema, type ShownJob, type ShownWatch, type WatchedTable } from '../automations.ts'
import { exportFormatSchema } from '../forms.ts'
import { runRequestSchema } from '../run-request.ts'
import { method, type BrokenFile } from './method.ts'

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
  'automations.list': method(z.void(), z.custom<AutomationList>()),
  /** The next times, or why the timing cannot be used. */
  'automations.preview': method(timingSchema, z.array(z.number())),
  /** This and the next make a new one without `id`, and give the id. */
  'automations.saveSchedule': method(
    runRequestSchema
      .required({ bot: true })
      .pick({ task: true, bot: true, folder: true, access: true })
      .extend({ id: id.optional(), timing: timingSchema }),
    z.string(),
  ),
  'automations.saveFolder': method(
    z.strictObject({ id: id.optional(), folder: z.string().min(1), template: z.string().min(1) }),
    z.string(),
  ),
  'automations.pause': method(ofKind.extend({ paused: z.boolean() }), z.void()),
  'automations.delete': method(ofKind, z.void()),
  'automations.runNow': method(one, z.void()),
  /** The latest rows, newest first. */
  'automations.table': method(one, z.custom<WatchedTable>()),
  'automations.retry': method(one, z.void()),
  /** Gives the files that were written, and none when the user cancels. */
  'automations.export': method(one.extend({ format: exportFormatSchema.exclude(['schema']) }), z.array(z.string())),
  'automations.startAtLogin': method(z.strictObject({ on: z.boolean() }), z.void()),
}

export interface AutomationPushes {
  'automations.changed': undefined
}
