import { z } from 'zod'
import { HOST_FORM, parseHost } from './hosts.ts'

export const accessSchema = z.enum(['read-only', 'review', 'auto-apply', 'read-write'])
export type Access = z.infer<typeof accessSchema>

/** The bot works on a private view of the folder, and what it changed is stored with the run. */
export const holdsChanges = (access?: Access) => access === 'review' || access === 'auto-apply'

/** What the bot changes reaches the folder without anyone being asked. */
export const changesUnasked = (access?: Access) => access === 'auto-apply' || access === 'read-write'

/** From the least to the most. `listed` is the bot's own list of hosts, and `web` adds every public one to that. */
export const networkSchema = z.enum(['none', 'listed', 'web', 'bridge', 'host'])
export type Network = z.infer<typeof networkSchema>

/** The sandbox itself has no network, and all goes through Botyard's proxy. */
export const isProxied = (network?: Network) => network === 'listed' || network === 'web'

export const hostSchema = z.string().refine(parseHost, HOST_FORM)

export const installNetworkSchema = networkSchema.extract(['bridge', 'host'])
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

export const guardRuleSchema = z.enum([
  'recursive-delete',
  'find-delete',
  'unbounded-find',
  'recursive-list',
  'unbounded-tree',
  'git-clean',
  'git-reset-hard',
  'device-write',
  'format-disk',
  'interactive-program',
])
export type GuardRule = z.infer<typeof guardRuleSchema>

export const copySchema = z.strictObject({ src: z.string().min(1), dest: z.string().min(1) })
export type Copy = z.infer<typeof copySchema>

export const iterationsSchema = z.int().positive()

export const tokensSchema = z.int().positive()

export const dollarsSchema = z.number().positive()

/** Timers overflow after 24 days. */
export const secondsSchema = z.number().positive().max(2_000_000)
