import { z } from 'zod'

const tables = z.record(z.string(), z.record(z.string(), z.unknown())).default({})

/** `[extensions]` */
export const extensionsConfigSchema = z
  .object({ modules: z.array(z.string()).default([]), config: tables })
  .prefault({})

/** `[channels]`. Each table is handed unchanged to the extension that owns it. */
export const channelsConfigSchema = tables
