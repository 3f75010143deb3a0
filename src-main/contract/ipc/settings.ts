import { z } from 'zod'
import {
  sandboxSettingsSchema,
  sshConfigSchema,
  type KubernetesConfig,
  type SandboxSettings,
  type SshConfig,
} from '../config.ts'
import type { Problem } from '../errors.ts'
import { command, gives, takes } from './method.ts'

export type VaultState =
  /** With `empty` there is no vault yet, and the first secret will make one. */
  | { kind: 'empty' | 'memory' }
  | { kind: 'no-keyring' | 'unusable'; problem: Problem }
  | { kind: 'open'; lock: 'keyring' | 'passphrase' }
  | { kind: 'locked'; lock: 'keyring' | 'passphrase'; problem: Problem }

export interface SecretSummary {
  name: string
  /** The tools that declare it, and config.toml when that names it. */
  usedBy: string[]
  source?: 'vault' | 'variable'
}

type NotReady = { ready: false; problem: Problem }
export type DockerState = NotReady | { ready: true; host: string; product: 'Docker' | 'Podman'; version: string }
/** Whether a run could start there now. `detail` names the place that answered. */
export type HostState = NotReady | { ready: true; detail: string }

export interface CachedImage {
  base: string
  tools: string[]
  /** With the layers that it shares with other images. */
  bytes: number
  lastUsedAt: number
}

export interface Hosts {
  ssh: Pick<SshConfig, 'host' | 'port' | 'user' | 'key_file'> & { hasPassphrase: boolean }
  kubernetes: KubernetesConfig
}

const secret = z.strictObject({ name: z.string() })
const hostKind = z.enum(['ssh', 'kubernetes'])
export type HostKind = z.infer<typeof hostKind>

/** In a change, `null` removes the setting. */
const word = z
  .string()
  .max(300)
  .regex(/^[^\s\p{C}-][^\s\p{C}]*$/u, 'give a name with no spaces and no leading dash')
  .nullish()

export const settingsMethods = {
  /** Rejects when config.toml is broken. */
  'settings.config': gives<{ sandbox: SandboxSettings; hosts: Hosts; warnings: string[] }>(),
  'settings.showConfig': command,
  'settings.setSandbox': takes(sandboxSettingsSchema.partial()),
  'settings.setSsh': takes(
    z.strictObject({
      host: word,
      user: word,
      port: sshConfigSchema.shape.port.nullable(),
      passphrase: z.string().min(1).nullish(),
    }),
  ),
  'settings.setKubernetes': takes(
    z.strictObject({ context: z.string().min(1).max(300).nullish(), namespace: word, image: word }),
  ),
  /** The key file or the kubeconfig. The page never names one, because a kubeconfig can name a program to run. */
  'settings.pickHostFile': takes(z.strictObject({ kind: hostKind })),
  'settings.clearHostFile': takes(z.strictObject({ kind: hostKind })),
  /** Connects. */
  'settings.testHost': takes(z.strictObject({ kind: hostKind })).gives<HostState>(),
  'settings.docker': gives<DockerState>(),
  'settings.images': gives<CachedImage[]>(),
  'settings.pruneImages': takes(z.strictObject({ unusedForDays: z.number().min(0) })).gives<CachedImage[]>(),

  'settings.vault': gives<VaultState>(),
  'settings.protectVault': takes(z.strictObject({ passphrase: z.string() })),
  'settings.unlockVault': takes(z.strictObject({ passphrase: z.string().optional() })),
  'settings.keepKeysInMemory': command,
  'settings.resetVault': command,
  'settings.secrets': gives<SecretSummary[]>(),
  'settings.setSecret': takes(secret.extend({ value: z.string() })),
  'settings.clearSecret': takes(secret),

  'settings.firstRunIsDismissed': gives<boolean>(),
  'settings.dismissFirstRun': command,
  /** Gives the folder of a new copy. */
  'settings.copySample': takes(z.strictObject({ sample: z.enum(['scans', 'contracts', 'orders']) })).gives<string>(),
  'settings.runSample': gives<{ runId: string }>(),
}
