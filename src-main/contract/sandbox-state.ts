import { z } from 'zod'
import { problemSchema } from './errors.ts'

export const dockerStateSchema = z.discriminatedUnion('ready', [
  z.object({ ready: z.literal(true), host: z.string(), product: z.enum(['Docker', 'Podman']), version: z.string() }),
  z.object({ ready: z.literal(false), problem: problemSchema }),
])
export type DockerState = z.infer<typeof dockerStateSchema>

/** Whether a run could start there now. `detail` names the place that answered. */
export const hostStateSchema = z.discriminatedUnion('ready', [
  z.object({ ready: z.literal(true), detail: z.string() }),
  z.object({ ready: z.literal(false), problem: problemSchema }),
])
export type HostState = z.infer<typeof hostStateSchema>

export const cachedImageSchema = z.object({
  base: z.string(),
  tools: z.array(z.string()),
  /** With the layers that it shares with other images. */
  bytes: z.number(),
  lastUsedAt: z.number(),
})
export type CachedImage = z.infer<typeof cachedImageSchema>
