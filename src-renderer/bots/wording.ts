import type { Bot } from '../../src-main/contract/bot.ts'
import { SANDBOX_LABELS } from '../../src-main/contract/sandbox-kinds.ts'
import type { Access, Network, SandboxChoice } from '../../src-main/contract/settings.ts'
import { formatCount } from '../ui/format.ts'

export interface Choice {
  title: string
  detail: string
}

export const nameOf = (bot: Bot) => bot.settings.name ?? bot.id

const APPLIED: Choice = {
  title: 'Changes are applied when it ends',
  detail: 'It works on a copy. You see what it changed, and can undo it.',
}

const ACCESS: Record<Access, Choice> = {
  'read-only': { title: 'Can read, cannot change', detail: 'Your files stay as they are.' },
  review: { title: 'Changes wait for your review', detail: 'It works on a copy, and you choose what to keep.' },
  'auto-apply': APPLIED,
  'read-write': { title: 'Changes files directly', detail: 'It can overwrite and delete, with no undo.' },
}

const NOT_KEPT_OUT = 'With no sandbox, nothing keeps it from your real files.'
const NOT_DIRECT: Choice = {
  title: 'Changes files directly, where it can',
  detail: 'Not there: its changes are applied when it ends.',
}

/** Promises no more than that place enforces. */
export function accessAt(sandbox?: string): Record<Access, Choice> {
  if (sandbox === 'kubernetes') return { ...ACCESS, 'read-write': NOT_DIRECT }
  if (sandbox === 'ssh') {
    const detail = 'The copy is on the SSH host, and no change comes back.'
    return {
      ...ACCESS,
      'read-only': { title: 'Works on a copy that is thrown away', detail },
      'read-write': NOT_DIRECT,
    }
  }
  if (sandbox !== 'local') return ACCESS
  return {
    ...ACCESS,
    'read-only': { title: 'Starts in a copy that is thrown away', detail: NOT_KEPT_OUT },
    review: { title: 'Starts in a copy, for your review', detail: NOT_KEPT_OUT },
    'auto-apply': { title: 'Starts in a copy, applied when it ends', detail: NOT_KEPT_OUT },
  }
}

export const NETWORK: Record<Network, string> = {
  none: 'No network',
  bridge: 'The internet and your local network',
  host: 'All of that, and this computer too',
}

export const CLUSTER_NETWORK: Record<Network, string> = {
  none: 'Off, if the cluster enforces it',
  bridge: 'All that a pod can reach',
  host: 'The node’s own, which a pod is refused',
}

export const SANDBOX: Record<SandboxChoice, string> = {
  auto: 'Automatic: Docker if running, else built-in',
  docker: 'Docker only',
  builtin: 'Built-in: no installs or network',
  ssh: 'Another machine: your SSH host',
  kubernetes: 'A cluster: Kubernetes',
  local: SANDBOX_LABELS.local,
}

export function lengthOfTime(seconds: number): string {
  const [hours, minutes, rest] = [Math.floor(seconds / 3600), Math.floor(seconds / 60) % 60, seconds % 60]
  const parts = [
    hours && formatCount(hours, 'hour'),
    minutes && formatCount(minutes, 'minute'),
    rest && formatCount(rest, 'second'),
  ]
  return parts.filter(Boolean).join(' ')
}

const list = new Intl.ListFormat('en-GB')
export const listOf = (items: string[]) => list.format(items)
