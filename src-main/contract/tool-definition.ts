import { z } from 'zod'

/** A key with nothing after it is YAML's null, and people leave such keys in their files. */
function list<Item extends z.ZodType>(item: Item, description: string) {
  return z
    .array(item)
    .nullish()
    .transform((items) => items ?? [])
    .describe(description)
}

const command = z.string().regex(/\S/, 'a command cannot be empty')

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

export const toolDefinitionSchema = z.strictObject({
  name: z.string().trim().min(1).describe('How bots and commands name this tool.'),
  tool_type: z
    .enum(['internal', 'external'])
    .default('internal')
    .describe('An internal tool runs in the sandbox; an external one runs on this computer.'),
  description: z.string().nullish().describe('One line for people choosing a tool.'),
  parameters: z.record(z.string(), z.unknown()).nullish().describe('Free-form notes about its parameters.'),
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
  uninstall_commands: list(
    command,
    'Undo the install. Only Verify runs these, because a bot’s sandbox is thrown away.',
  ),
})
export type ToolDefinition = z.infer<typeof toolDefinitionSchema>

export const toolFileSchema = z.object({ file: z.string(), builtIn: z.boolean(), definition: toolDefinitionSchema })
export type ToolFile = z.infer<typeof toolFileSchema>

export const toolStageSchema = z.enum(['install', 'verify', 'files', 'setup', 'uninstall'])
export type ToolStage = z.infer<typeof toolStageSchema>
