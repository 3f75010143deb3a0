import { kindOf } from '../../src-main/common/sandbox-kinds.ts'
import type { Access, Network, SandboxChoice, SandboxInUse } from '../../src-main/contract/settings.ts'

export interface Choice {
  title: string
  detail: string
}

/** How the builder describes a kind of sandbox. It promises no more than that kind enforces. */
interface SandboxWording {
  access: Record<Access, Choice>
  networks: Record<Network, string>
  /** A network that it cannot start with, besides those that need the proxy. */
  refuses?: Network
  /** Completes "Work". `name` is an SSH host's address, or an extension's environment. */
  work?: (name?: string) => string
  /** For a bot that works in one of the user's own accounts. */
  account?: { machine: string; place: string; reads: string; changes: (level: Access, hasFolder: boolean) => string }
  /** Completes "Contact", where the bot's own setting does not decide that. */
  contacts?: (network: Network) => string
}

const ACCESS: Record<Access, Choice> = {
  'read-only': { title: 'Can read, cannot change', detail: 'Your files stay as they are.' },
  review: { title: 'Changes wait for your review', detail: 'It works on a copy, and you choose what to keep.' },
  'auto-apply': {
    title: 'Changes are applied when it ends',
    detail: 'It works on a copy. You see what it changed, and can undo it.',
  },
  'read-write': { title: 'Changes files directly', detail: 'It can overwrite and delete, with no undo.' },
}
const NO_SANDBOX_WARNING = 'With no sandbox, nothing keeps it from your real files.'
const NOT_DIRECT: Choice = {
  title: 'Changes files directly, where it can',
  detail: 'Not there: its changes are applied when it ends.',
}
const COMES_BACK: Record<Access, string> = {
  'read-only': 'No change comes back here.',
  review: 'You choose which changes to that folder to keep.',
  'auto-apply': 'Its changes to that folder are applied here when it ends.',
  'read-write': 'Its changes to that folder are applied here when it ends.',
}

const USUAL: SandboxWording = {
  access: ACCESS,
  networks: {
    none: 'No network',
    listed: 'Only the hosts that you allow',
    web: 'Any public website',
    bridge: 'The internet and your local network',
    host: 'All of that, and this computer too',
  },
}

const WORDING: Partial<Record<SandboxInUse, SandboxWording>> = {
  kubernetes: {
    access: { ...ACCESS, 'read-write': NOT_DIRECT },
    networks: {
      ...USUAL.networks,
      none: 'Off, if the cluster enforces it',
      bridge: 'All that a pod can reach',
      host: 'The node’s own, which a pod is refused',
    },
    refuses: 'host',
    work: () => 'in a pod of your Kubernetes cluster. Its files are copied there.',
    contacts: (network) =>
      network === 'none'
        ? 'the network only if the cluster ignores network policies, as some do.'
        : 'all that the cluster lets a pod reach.',
  },
  ssh: {
    ...USUAL,
    access: {
      ...ACCESS,
      'read-only': {
        title: 'Works on a copy that is thrown away',
        detail: 'The copy is on the SSH host, and no change comes back.',
      },
      'read-write': NOT_DIRECT,
    },
    work: (address) =>
      `on ${address ? `the SSH host ${address}` : 'your SSH host'}, once you agree. Its files are copied there.`,
    account: {
      machine: 'the host',
      place: 'on your SSH host',
      reads: 'all that your account there can',
      changes: (level) => `all that your account there can. ${COMES_BACK[level]}`,
    },
    contacts: () => 'the internet, and all else that the host can.',
  },
  local: {
    ...USUAL,
    access: {
      ...ACCESS,
      'read-only': { title: 'Starts in a copy that is thrown away', detail: NO_SANDBOX_WARNING },
      review: { title: 'Starts in a copy, for your review', detail: NO_SANDBOX_WARNING },
      'auto-apply': { title: 'Starts in a copy, applied when it ends', detail: NO_SANDBOX_WARNING },
    },
    work: () => 'on this computer, with no sandbox, once you agree.',
    account: {
      machine: 'this computer',
      place: 'on this computer, with no sandbox',
      reads: 'all your files and keys',
      changes(level, hasFolder) {
        const start =
          hasFolder && level !== 'read-write' ? ' It starts in a copy of that folder, but nothing keeps it there.' : ''
        return `or delete any of your files, with no undo.${start}`
      },
    },
    contacts: () => 'the internet, and all else that this computer can.',
  },
}

const FROM_EXTENSION: SandboxWording = {
  ...USUAL,
  work: (name) => `in “${name}”, from an extension. Keeping to the rest is up to that extension.`,
  contacts: () => 'all that the extension lets it reach.',
}

export const wordingOf = (sandbox?: string): SandboxWording =>
  kindOf(sandbox).isManaged ? (WORDING[sandbox as SandboxInUse] ?? USUAL) : FROM_EXTENSION

export const SANDBOX: Record<SandboxChoice, string> = {
  auto: 'Automatic: Docker if running, else built-in',
  docker: 'Docker only',
  builtin: 'Built-in: no installs or network',
  ssh: 'Another machine: your SSH host',
  kubernetes: 'A cluster: Kubernetes',
  local: kindOf('local').label,
}
