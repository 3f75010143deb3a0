import { z } from 'zod'
import { FENCE_HINT, suggest } from '../common/schema-check.ts'
import { botSettingsSchema, type Bot } from '../contract/bot.ts'
import { InputError } from '../contract/errors.ts'
import { stemOf } from '../platform/files.ts'
import { parseYamlFile } from './yaml-file.ts'

const FRONT_MATTER = /^(\s*---[ \t]*\n)(.*?\n)??---[ \t]*(?:\n|$)/s

/** A key with nothing after it counts as left out. */
const frontMatterSchema = z.preprocess(
  (value) =>
    value instanceof Object && !Array.isArray(value)
      ? Object.fromEntries(Object.entries(value).filter(([, setting]) => setting !== null))
      : value,
  botSettingsSchema,
)

export function splitBotText(text: string, file: string): { frontMatter: string; linesAbove: number; body: string } {
  const refuse = (fault: string, hint: string) => new InputError('invalid-file', `${file}:1: ${fault}`, hint)
  // Either would be read as a prompt, and lose its settings without a word.
  if (/^\s*```.*\n\s*---/.test(text)) throw refuse('The settings are inside a code block.', FENCE_HINT)
  if (/^\s*(---[ \t]*\n){2}[a-z_]+:.*\n---/s.test(text))
    throw refuse('The settings start with "---" twice.', 'Keep one.')
  const match = FRONT_MATTER.exec(text)
  if (!match && /^\s*---/.test(text)) {
    const hint = 'Put a line holding only "---" between the settings and the prompt.'
    throw refuse('The settings that start here never end.', hint)
  }
  const [whole = '', opening = '', frontMatter = ''] = match ?? []
  return { frontMatter, linesAbove: opening.split('\n').length - 1, body: text.slice(whole.length) }
}

export function parseBot(text: string, file: string, builtIn: boolean): Bot {
  const { frontMatter, linesAbove, body } = splitBotText(text, file)
  const checked = parseYamlFile('bot', frontMatterSchema, { text: frontMatter, file, linesAbove })

  const known = Object.keys(botSettingsSchema.shape)
  const unknown = checked.keys.filter((key) => !known.includes(key))
  const named = unknown.map((key) => `"${key}"`).join(', ')
  const warnings = unknown.slice(0, 1).map((key) => `${file}: Botyard does not act on ${named}. ${suggest(key, known)}`)
  return { id: stemOf(file), file, builtIn, settings: checked.value, prompt: body.trim(), warnings }
}
