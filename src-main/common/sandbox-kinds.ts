import type { Config, SshConfig } from '../contract/config.ts'
import type { Access, Network, SandboxChoice, SandboxInUse } from '../contract/settings.ts'

/** What a kind of sandbox can do. Outside `environments/`, code asks this and does not compare names. */
interface SandboxKind {
  /** As every front names it. */
  label: string
  /** 0 where commands run as one of the user's own accounts, 1 in a container, and 2 with no real programs. */
  isolation: 0 | 1 | 2
  /** Where that account is. */
  place?: string
  /** It is on another computer, which this table of the config names. The folder goes there as a copy. */
  host?: 'ssh' | 'kubernetes'
  /** The account's address on that computer. */
  address?: (config: Pick<Config['sandbox'], 'ssh'>) => string | undefined
  /** A bot there can reach all of the user's files and keys. */
  hasNoSandbox?: true
  usesDocker?: true
  /** Without Docker, it gives way to the built-in sandbox. */
  fallsBack?: true
  /** It has a network to give and an image or a system, and so can install tools. */
  hasSystem: boolean
  /** Nothing can leave it but through Botyard's proxy, so a list of hosts holds there. */
  keepsToHosts?: true
  /** Botyard makes it, so it can make a second one, keep its outputs and clear it up later. */
  isManaged: boolean
  /** What it does not enforce of the rights that were asked for. */
  gaps?: (rights: Rights) => (string | false)[]
}

interface Rights {
  /** Missing when there is no folder. */
  access?: Access
  network: Network
}

const container = { isolation: 1, hasSystem: true, isManaged: true } as const
const account = { ...container, isolation: 0 } as const
const accountGaps = ({ network }: Rights) => [
  network === 'none' && 'The network is not turned off.',
  'Memory, CPU and processes are not limited.',
]

const KINDS: Record<SandboxChoice | SandboxInUse, SandboxKind> = {
  auto: { ...container, label: 'Automatic', usesDocker: true, fallsBack: true, keepsToHosts: true },
  docker: { ...container, label: 'Docker', usesDocker: true, keepsToHosts: true },
  builtin: { label: 'Built-in sandbox', isolation: 2, hasSystem: false, isManaged: true, keepsToHosts: true },
  kubernetes: {
    ...container,
    label: 'Kubernetes',
    host: 'kubernetes',
    gaps: ({ network }) => [
      network === 'none' &&
        'A NetworkPolicy turns the network off. Enforcing it is up to the cluster, and some ignore it.',
      'Only the cluster can limit the number of processes.',
    ],
  },
  ssh: {
    ...account,
    label: 'SSH host',
    host: 'ssh',
    place: 'the SSH host',
    address: ({ ssh }) => sshAddress(ssh),
    gaps: (rights) => [
      'Commands run as your account on the SSH host, and can reach all that it can there.',
      ...accountGaps(rights),
    ],
  },
  local: {
    ...account,
    label: 'This computer (no sandbox)',
    place: 'this computer',
    hasNoSandbox: true,
    gaps: ({ access, network }) => [
      'No sandbox: commands run on this computer as you, and can reach all your files and keys.',
      access !== undefined &&
        access !== 'read-write' &&
        `The bot starts in a copy of the folder, but nothing keeps it from the real one, so ${access} access is not enforced.`,
      ...accountGaps({ network }),
    ],
  },
  custom: { ...container, label: 'Custom environment', isManaged: false },
}

/** Any other name is an extension's environment. */
export const kindOf = (name = 'auto') => (Object.hasOwn(KINDS, name) ? KINDS[name as SandboxInUse] : KINDS.custom)

/** It cannot start without Docker. */
export const needsDocker = (name?: string) => kindOf(name).usesDocker === true && !kindOf(name).fallsBack

export const isUnconfined = (name?: string) => kindOf(name).isolation === 0

/** In sentences for the user. */
export const unenforced = (name: string, rights: Rights) =>
  (kindOf(name).gaps?.(rights) ?? []).filter((sentence) => sentence !== false)

/** "this computer, with no sandbox", "the SSH host bot@example.org" */
export function placeInWords(name: string, address = ''): string {
  const { place, hasNoSandbox } = kindOf(name)
  return hasNoSandbox ? `${place}, with no sandbox` : `${place} ${address}`.trim()
}

/** `user@host:port`, as far as the config gives them. */
export function sshAddress({ host, user, port }: Pick<SshConfig, 'host' | 'user' | 'port'>): string | undefined {
  return host && `${user ? `${user}@` : ''}${host}${port ? `:${port}` : ''}`
}
