import type { Bot } from '../../src-main/contract/bot.ts'
import { formatCount } from '../ui/format.ts'

export const nameOf = (bot: Bot) => bot.settings.name ?? bot.id

/** The simplest built-in bots lead the list. */
const FIRST = [
  'reading',
  'writing',
  'organising',
  'summarising',
  'spreadsheet',
  'form-reader',
  'log-analysis',
  'browsing',
]

export const rankOf = (bot?: Bot) => (bot?.builtIn && FIRST.includes(bot.id) ? FIRST.indexOf(bot.id) : FIRST.length)

export function describeSeconds(seconds: number): string {
  const [hours, minutes, rest] = [Math.floor(seconds / 3600), Math.floor(seconds / 60) % 60, seconds % 60]
  const parts = [
    hours && formatCount(hours, 'hour'),
    minutes && formatCount(minutes, 'minute'),
    rest && formatCount(rest, 'second'),
  ]
  return parts.filter(Boolean).join(' ')
}

const list = new Intl.ListFormat('en-GB')
export const formatList = (items: string[]) => list.format(items)
