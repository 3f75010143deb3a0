import { z } from 'zod'
import { runEventSchema, type RunUpdate } from '../run-events.ts'
import type { RunSummary } from '../run-state.ts'
import { method } from './method.ts'

/** An id becomes part of a path, so it holds no dot or separator. */
const run = z.strictObject({ runId: z.string().regex(/^[\w-]+$/, 'not the id of a run') })

export const runMethods = {
  'runs.stop': method(run, z.void()),
  'runs.list': method(z.void(), z.array(z.custom<RunSummary>())),
  'runs.read': method(run, z.object({ events: z.array(runEventSchema), terminal: z.string() })),
}

export interface RunPushes {
  'runs.update': RunUpdate
}
