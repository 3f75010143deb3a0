import { z } from 'zod'
import { installNetworkSchema, sandboxChoiceSchema } from './settings.ts'

const text = z.string().min(1).optional()

/** Under `[sandbox.ssh]`. What is left out comes from `~/.ssh/config`. */
export const sshConfigSchema = z.object({
  /** A name, an address, or a `Host` of `~/.ssh/config`. */
  host: text,
  port: z.int().min(1).max(65_535).optional(),
  user: text,
  key_file: text,
  /** Of the key. */
  passphrase: text,
  known_hosts: text,
  /** On that host. */
  scratch_dir: text,
})
export type SshConfig = z.infer<typeof sshConfigSchema>

/** Under `[sandbox.kubernetes]`. What is left out comes from the user's kubeconfig. */
export const kubernetesConfigSchema = z.object({ kubeconfig: text, context: text, namespace: text, image: text })
export type KubernetesConfig = z.infer<typeof kubernetesConfigSchema>

const limits = {
  memory_mb: z.int().min(64),
  cpus: z.number().positive(),
  processes: z.int().min(16),
  max_write_mb: z.int().min(1),
}

/** The part of `[sandbox]` that the window shows and changes. */
export const sandboxSettingsSchema = z.strictObject({ kind: sandboxChoiceSchema, ...limits })
export type SandboxSettings = z.infer<typeof sandboxSettingsSchema>

export const sandboxConfigSchema = z
  .object({
    kind: sandboxChoiceSchema.default('auto'),
    image: z.string().optional(),
    base_image: z.string().default('debian:bookworm-slim'),
    install_network: installNetworkSchema.default('bridge'),
    overlay: z.boolean().default(true),
    memory_mb: limits.memory_mb.default(4096),
    cpus: limits.cpus.default(2),
    processes: limits.processes.default(512),
    max_write_mb: limits.max_write_mb.default(2048),
    ssh: sshConfigSchema.prefault({}),
    kubernetes: kubernetesConfigSchema.prefault({}),
  })
  .prefault({})
