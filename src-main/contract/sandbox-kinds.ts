import type { SshConfig } from './config-sandbox.ts'
import type { Access, Network, SandboxInUse } from './settings.ts'

/** As every front names them. */
export const SANDBOX_LABELS: Record<SandboxInUse, string> = {
  docker: 'Docker',
  builtin: 'Built-in sandbox',
  kubernetes: 'Kubernetes',
  ssh: 'SSH host',
  local: 'This computer (no sandbox)',
  custom: 'Custom environment',
}

/** Where commands run as one of the user's own accounts, with nothing around them. */
export type Unconfined = 'local' | 'ssh'
export const isUnconfined = (kind?: string): kind is Unconfined => kind === 'local' || kind === 'ssh'

/** Schedules store these words, so a change to them would stop every schedule that has them. */
export const LOCAL_IN_WORDS = 'this computer, with no sandbox'
export const shellOn = (place: string) => `a shell on ${place}`
export const hasNoSandbox = (reach: string[]) => reach.includes(shellOn(LOCAL_IN_WORDS))

/** `user@host:port`, as far as the config gives them. */
export function sshAddress({ host, user, port }: Pick<SshConfig, 'host' | 'user' | 'port'>): string | undefined {
  return host && `${user ? `${user}@` : ''}${host}${port ? `:${port}` : ''}`
}

interface Rights {
  /** Missing when there is no folder. */
  access?: Access
  network: Network
}

/** What this kind does not enforce of the rights that were asked for, in sentences for the user. */
export function unenforced(kind: string, { access, network }: Rights): string[] {
  const isOffline = network === 'none'
  const sentences: Record<string, (string | false)[]> = {
    local: [
      'No sandbox: commands run on this computer as you, and can reach all your files and keys.',
      access !== undefined &&
        access !== 'read-write' &&
        `The bot starts in a copy of the folder, but nothing keeps it from the real one, so ${access} access is not enforced.`,
      isOffline && 'The network is not turned off.',
      'Memory, CPU and processes are not limited.',
    ],
    ssh: [
      'Commands run as your account on the SSH host, and can reach all that it can there.',
      isOffline && 'The network is not turned off.',
      'Memory, CPU and processes are not limited.',
    ],
    kubernetes: [
      isOffline && 'A NetworkPolicy turns the network off. Enforcing it is up to the cluster, and some ignore it.',
      'Only the cluster can limit the number of processes.',
    ],
  }
  return (Object.hasOwn(sentences, kind) ? (sentences[kind] ?? []) : []).filter((sentence) => sentence !== false)
}
