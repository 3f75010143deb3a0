import { z } from 'zod'
import { guardRules } from '../../src-main/agent/guard/wording.ts'
import { botSettingsSchema } from '../../src-main/contract/bot.ts'
import { configSchema } from '../../src-main/contract/config.ts'
import { toolKeysSchema } from '../../src-main/contract/tool-definition.ts'
import { BOT, CONFIG } from './meanings.js'

const LONGEST_DEFAULT = 30

/** Each key that holds a value, by its dotted path. */
function keysOf(schema, path = []) {
  const { properties, additionalProperties: others, items } = schema
  if (items?.properties) return keysOf(items, path)
  const named = others?.type === 'object' ? keysOf(others, [...path, 'NAME']) : []
  const own = Object.entries(properties ?? {}).flatMap(([key, value]) => keysOf(value, [...path, key]))
  return own.length + named.length > 0 ? [...own, ...named] : [[path.join('.'), schema]]
}

const jsonOf = (schema) => z.toJSONSchema(schema, { io: 'input', unrepresentable: 'any' })

function factsOf({ enum: choices, default: given }) {
  const isShown =
    ['string', 'number', 'boolean'].includes(typeof given) && given !== '' && String(given).length < LONGEST_DEFAULT
  const facts =
    choices?.map((choice) => (choice === given ? `**${choice}**` : choice)) ?? (isShown ? [`**${given}**`] : [])
  return facts.length > 0 ? ` (${facts.join(', ')})` : ''
}

function listOf(schema, meanings) {
  const keys = new Map(keysOf(jsonOf(schema)).filter(([key]) => key !== 'botyard_version'))
  const explained = Object.keys(meanings).flatMap((group) => group.split(' '))
  const odd = [...keys.keys(), ...explained].filter((key) => keys.has(key) !== explained.includes(key))
  if (odd.length > 0) throw new Error(`scripts/reference/meanings.js and the schema differ in: ${odd.join(', ')}`)
  return Object.entries(meanings).map(([group, meaning]) => {
    const [first] = group.split(' ')
    const table = first.slice(0, first.lastIndexOf('.') + 1)
    const names = group
      .split(' ')
      .map((key) => `\`${key === first ? key : key.replace(table, '')}\`${factsOf(keys.get(key))}`)
    return `- ${names.join(', ')}: ${meaning}`
  })
}

export function settingsPage() {
  const tool = Object.entries(toolKeysSchema.shape).map(([key, { description }]) => `- \`${key}\`: ${description}`)
  const guard = Object.entries(guardRules).map(([rule, { brief }]) => `- \`${rule}\`: ${brief}`)
  return `# Settings

A flag overrides the bot, and the bot overrides \`config.toml\`. Defaults are in bold. Relative paths start beside the file, and unknown keys get one warning. Each file is UTF-8 of at most 1 MB.

## config.toml

Every key is optional. Text expands \`\${NAME}\` from the environment, and \`$\${…}\` escapes that. Settings edits the file in place and keeps its comments. While it has a mistake, the app goes on with the last good one.

${listOf(configSchema, CONFIG).join('\n')}

## A bot's file

${listOf(botSettingsSchema, BOT).join('\n')}

## A tool's file

Only \`name\` and \`usage_instructions_to_llm\` are required. A file to copy is \`{src, dest, permissions}\`, where the digit \`d\` means the mode \`dd0\`.

${tool.join('\n')}

## The guard's rules

${guard.join('\n')}
`
}
