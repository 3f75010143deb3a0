import { z } from 'zod'
import { sandboxSettingsSchema, sshConfigSchema, kubernetesConfigSchema } from '../config-sandbox.ts'
import { problemSchema } from '../errors.ts'
import { cachedImageSchema, dockerStateSchema, hostStateSchema } from '../sandbox-state.ts'
import { method } from './method.ts'

const lock = z.enum(['keyring', 'passphrase'])

const vaultStateSchema = z.discriminatedUnion('kind', [
  /** There is no vault yet, and the first secret will make one. */
  z.object({ kind: z.literal('empty') }),
  z.object({ kind: z.literal('no-keyring'), problem: problemSchema }),
  z.object({ kind: z.literal('memory') }),
  z.object({ kind: z.literal('open'), lock }),
  z.object({ kind: z.literal('locked'), lock, problem: problemSchema }),
  z.object({ kind: z.literal('unusable'), problem: problemSchema }),
])
export type VaultState = z.infer<typeof vaultStateSchema>

const secretSummarySchema = z.object({
  name: z.string(),
  /** The tools that declare it, and config.toml when that names it. */
  usedBy: z.array(z.string()),
  source: z.enum(['vault', 'variable']).optional(),
})
export type SecretSummary = z.infer<typeof secretSummarySchema>

const secret = z.strictObject({ name: z.string() })

const hostKind = z.enum(['ssh', 'kubernetes'])
export type HostKind = z.infer<typeof hostKind>

const hostsSchema = z.object({
  ssh: sshConfigSchema
    .pick({ host: true, port: true, user: true, key_file: true })
    .extend({ hasPassphrase: z.boolean() }),
  kubernetes: kubernetesConfigSchema,
})
export type Hosts = z.infer<typeof hostsSchema>

/** In a change, `null` removes the setting. */
const word = z
  .string()
  .max(300)
  .regex(/^[^\s\p{C}-][^\s\p{C}]*$/u, 'give a name with no spaces and no leading dash')
  .nullish()

export const settingsMethods = {
  /** Rejects when config.toml is broken. */
  'settings.config': method(
    z.void(),
    z.object({ sandbox: sandboxSettingsSchema, hosts: hostsSchema, warnings: z.array(z.string()) }),
  ),
  'settings.showConfig': method(z.void(), z.void()),
  'settings.setSandbox': method(sandboxSettingsSchema.partial(), z.void()),
  'settings.setSsh': method(
    z.strictObject({
      host: word,
      user: word,
      port: sshConfigSchema.shape.port.nullable(),
      passphrase: z.string().min(1).nullish(),
    }),
    z.void(),
  ),
  'settings.setKubernetes': method(
    z.strictObject({ context: z.string().min(1).max(300).nullish(), namespace: word, image: word }),
    z.void(),
  ),
  /** The key file or the kubeconfig. The page never names one, because a kubeconfig can name a program to run. */
  'settings.pickHostFile': method(z.strictObject({ kind: hostKind }), z.void()),
  'settings.clearHostFile': method(z.strictObject({ kind: hostKind }), z.void()),
  /** Connects. */
  'settings.testHost': method(z.strictObject({ kind: hostKind }), hostStateSchema),
  'settings.docker': method(z.void(), dockerStateSchema),
  'settings.images': method(z.void(), z.array(cachedImageSchema)),
  'settings.pruneImages': method(z.strictObject({ unusedForDays: z.number().min(0) }), z.array(cachedImageSchema)),

  'settings.vault': method(z.void(), vaultStateSchema),
  'settings.protectVault': method(z.strictObject({ passphrase: z.string() }), z.void()),
  'settings.unlockVault': method(z.strictObject({ passphrase: z.string().optional() }), z.void()),
  'settings.keepKeysInMemory': method(z.void(), z.void()),
  'settings.resetVault': method(z.void(), z.void()),
  'settings.secrets': method(z.void(), z.array(secretSummarySchema)),
  'settings.setSecret': method(secret.extend({ value: z.string() }), z.void()),
  'settings.clearSecret': method(secret, z.void()),

  'settings.firstRunIsDismissed': method(z.void(), z.boolean()),
  'settings.dismissFirstRun': method(z.void(), z.void()),
  'settings.runSample': method(z.void(), z.object({ runId: z.string() })),
}
