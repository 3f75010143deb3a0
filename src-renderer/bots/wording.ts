import type { Bot } from '../../src-main/contract/bot.ts'
import type { Access, Network, SandboxChoice } from '../../src-main/contract/settings.ts'

export interface Choice {
  title: string
  detail: string
}

export const nameOf = (bot: Bot) => bot.settings.name ?? bot.id

export const ACCESS: Record<Access, Choice> = {
  'read-only': { title: 'Can read, cannot change', detail: 'Your files stay as they are.' },
  review: { title: 'Changes wait for your review', detail: 'It works on a copy, and you choose what to keep.' },
  'read-write': { title: 'Changes files directly', detail: 'It can overwrite and delete, with no undo.' },
}

export const NETWORK: Record<Network, string> = {
  none: 'No network',
  bridge: 'The internet and your local network',
  host: 'All of that, and this computer too',
}

export const SANDBOX: Record<SandboxChoice, string> = {
  auto: 'Docker if running, else built-in',
  docker: 'Docker only',
  builtin: 'Built-in: no installs or network',
}

export function countOf(count: number, noun: string): string {
  return `${count.toLocaleString('en')} ${noun}${count === 1 ? '' : 's'}`
}

export function lengthOfTime(seconds: number): string {
  const [hours, minutes, rest] = [Math.floor(seconds / 3600), Math.floor(seconds / 60) % 60, seconds % 60]
  const parts = [
    hours && countOf(hours, 'hour'),
    minutes && countOf(minutes, 'minute'),
    rest && countOf(rest, 'second'),
  ]
  return parts.filter(Boolean).join(' ')
}

const list = new Intl.ListFormat('en-GB')
export const listOf = (items: string[]) => list.format(items)
