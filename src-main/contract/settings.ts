import { z } from 'zod'

export const accessSchema = z.enum(['read-only', 'review', 'read-write'])
export type Access = z.infer<typeof accessSchema>

export const networkSchema = z.enum(['none', 'bridge', 'host'])
export type Network = z.infer<typeof networkSchema>

export const installNetworkSchema = networkSchema.exclude(['none'])
export type InstallNetwork = z.infer<typeof installNetworkSchema>

const sandboxKindSchema = z.enum(['docker', 'builtin', 'ssh', 'kubernetes', 'local'])

/** `custom` is an environment that a program passed to the library. */
export const sandboxInUseSchema = z.enum([...sandboxKindSchema.options, 'custom'])
export type SandboxInUse = z.infer<typeof sandboxInUseSchema>

export const sandboxChoiceSchema = z.enum(['auto', ...sandboxKindSchema.options])
export type SandboxChoice = z.infer<typeof sandboxChoiceSchema>

/** One of those choices, or an extension's environment. Which exist is known only when a run starts. */
export const sandboxNameSchema = z
  .string()
  .regex(/^[A-Za-z][\w-]*$/, `give ${sandboxChoiceSchema.options.join(', ')} or an extension’s`)

export const copySchema = z.strictObject({ src: z.string().min(1), dest: z.string().min(1) })
export type Copy = z.infer<typeof copySchema>

export const iterationsSchema = z.int().positive()

export const tokensSchema = z.int().positive()

export const dollarsSchema = z.number().positive()

/** Timers overflow after 24 days. */
export const secondsSchema = z.number().positive().max(2_000_000)
