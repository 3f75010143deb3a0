import { z } from 'zod'
import { writtenVersionSchema } from './format-versions.ts'
import { secondsSchema } from './settings.ts'

/** A key with nothing after it is YAML's null, and people leave such keys in their files. */
function list<Item extends z.ZodType>(item: Item, description: string) {
  return z
    .array(item)
    .nullish()
    .transform((items) => items ?? [])
    .describe(description)
}

/** Blanks that nobody sees would undo a backslash that continues a line, or the word that ends a here-document. */
const STRAY_BLANKS = /([ \t]\\)[ \t]+(?=\n.)|^(\w+)[ \t]+$/gm

const command = z
  .string()
  .regex(/\S/, 'a command cannot be empty')
  .overwrite((text) => text.replace(STRAY_BLANKS, '$1$2'))

const fileToCopySchema = z.strictObject({
  src: z.string().min(1).describe('A file or folder on this computer. A relative path starts beside this YAML file.'),
  dest: z.string().min(1).describe('Where it goes, from the root of the sandbox.'),
  permissions: z
    .int('use one digit from 0 to 7')
    .min(0, 'use one digit from 0 to 7')
    .max(7, 'use one digit from 0 to 7')
    .default(7)
    .describe('One digit: 4 to read, plus 2 to write, plus 1 to run.'),
})

export const toolKeysSchema = z.strictObject({
  name: z.string().trim().min(1).describe('How bots and commands name this tool.'),
  tool_type: z
    .enum(['internal', 'external'])
    .default('internal')
    .describe('An internal tool runs in the sandbox; an external one runs on this computer, once you trust it.'),
  description: z.string().nullish().describe('One line for people choosing a tool.'),
  parameters: z
    .record(z.string(), z.unknown())
    .nullish()
    .describe('What the model gives an external tool’s command: for each name, a description, a type and a default.'),
  command: z
    .array(z.string())
    .nullish()
    .describe('How the model calls an external tool: a program and its arguments, where "{name}" is a parameter.'),
  timeout_seconds: secondsSchema.nullish().describe('How long one call of an external tool’s command may take.'),
  provides: z.enum(['memory', 'schedule']).nullish().describe('Gives the bot one of Botyard’s own tools.'),
  usage_instructions_to_llm: z
    .string()
    .regex(/\S/, 'say how the model should use this tool')
    .describe('What the tool does and how to call it. The model gets this text and knows nothing else about it.'),
  install_commands: list(command, 'Run once, in order, as root and with the network. Later runs reuse the result.'),
  verify_commands: list(command, 'Check that the install worked. If one of these fails, so does the tool.'),
  env_variables: list(
    z.string().regex(/^[A-Za-z_]\w*$/, 'give only the name of the variable, such as API_TOKEN'),
    'Only names, such as API_TOKEN. Each run gets them as variables, and their values are hidden in its output.',
  ),
  files_to_copy: list(
    fileToCopySchema,
    'Copied into the sandbox for each run. A relative path starts beside the tool’s file.',
  ),
  setup_commands: list(command, 'Run in the bot’s folder at the start of each run.'),
  uninstall_commands: list(command, 'Undo the install. In a sandbox, which is thrown away, only Verify runs these.'),
  botyard_version: writtenVersionSchema('tool').describe('The version of this file’s format. Left out, it is 1.'),
})

export type ToolDefinition = z.infer<typeof toolKeysSchema>

export interface ToolFile {
  file: string
  builtIn: boolean
  definition: ToolDefinition
  /** Of the text that was parsed. */
  digest?: string
}

export const toolStageSchema = z.enum(['install', 'verify', 'files', 'setup', 'uninstall'])
export type ToolStage = z.infer<typeof toolStageSchema>
