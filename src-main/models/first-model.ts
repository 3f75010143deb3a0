// Picks a model for someone who has none, from what the provider lists today.
import { totalmem } from 'node:os'
import type { Model } from '../agent/model.ts'

const GIGABYTE = 2 ** 30
/** Each can call tools, and fits beside its context and the user's other programs. */
const DOWNLOADS = [
  { fromGigabytes: 30, name: 'qwen3:14b' },
  { fromGigabytes: 15, name: 'qwen3:8b' },
  { fromGigabytes: 7, name: 'qwen3:4b' },
  { fromGigabytes: 0, name: 'qwen3:1.7b' },
] as const
/** Of the computer's memory, for a model's weights. */
const MOST_SHARE = 0.6

const NOT_FOR_BOTS =
  /embed|rerank|moderation|guard|whisper|tts|transcri|audio|realtime|live|image|dall-e|sora|veo|search|research|codex|computer-use|davinci|babbage|turbo-instruct|gpt-35|gpt.*-(pro|nano|chat)\b/i
/** The families that are good with tools at a middling price, the first preferred. */
const FAMILIES = [/claude-sonnet/, /(^|\/)gpt-\d/, /gemini-[\d.]+-flash$/]
const MIDDLING = /-(mini|terra)$/

export const modelToDownload = (memory = totalmem()) =>
  (DOWNLOADS.find(({ fromGigabytes }) => memory >= fromGigabytes * GIGABYTE) ?? DOWNLOADS[3]).name

function versionOf(name: string): number {
  const [, major = '0', minor = '0'] = /-(\d\d?)(?:[.-](\d\d?))?(?!\d)/.exec(name) ?? []
  return Number(major) + Number(minor) / 100
}

/** The best first. `bytes` is known for a model on this computer, where the largest that fits is taken. */
export function ranked(listed: { name: string; bytes?: number }[], memory = totalmem()): string[] {
  const scored = listed
    .filter(({ name, bytes = 0 }) => !NOT_FOR_BOTS.test(name) && bytes <= memory * MOST_SHARE)
    .map(({ name, bytes }) => {
      const family = FAMILIES.findIndex((pattern) => pattern.test(name))
      const known = family < 0 ? [0, 0] : [FAMILIES.length - family, versionOf(name)]
      return { name, score: [bytes ?? 0, ...known, Number(MIDDLING.test(name)), -name.length] }
    })
  const byScore = (a: number[], b: number[]) => b.map((part, at) => part - (a[at] ?? 0)).find(Boolean) ?? 0
  return scored.sort((a, b) => byScore(a.score, b.score)).map(({ name }) => name)
}

/** One small request. */
export async function callsTools(model: Model, signal: AbortSignal): Promise<boolean> {
  const parameters = { type: 'object', properties: { number: { type: 'integer' } }, required: ['number'] }
  const { message } = await model.reply({
    system: 'You are being tested. Use the tool.',
    messages: [{ role: 'user', text: 'Call report_number with the number 7.' }],
    tools: [{ name: 'report_number', description: 'Reports a number.', parameters }],
    signal,
    onDelta: () => {},
  })
  return message.calls.some((call) => call.name === 'report_number' && call.arguments.includes('7'))
}
