import { z } from 'zod'
import { ownTools, PROMPT_PATH, type Content, type OwnTool } from '../content.ts'
import { iterationsSchema, secondsSchema } from '../settings.ts'
import { command, gives, takes } from './method.ts'

const words = z.strictObject({
  description: z.string().trim().min(1, 'say when a bot should use the skill').max(2000),
  body: z.string(),
})
const toolName = z.enum(Object.keys(ownTools) as OwnTool[])

const rulesSchema = z.strictObject({
  maxIterations: iterationsSchema,
  timeoutSeconds: secondsSchema,
  commandTimeoutSeconds: secondsSchema,
  approvalTimeoutSeconds: secondsSchema,
  requireApproval: z.array(z.string()),
  switchedOn: z.partialRecord(toolName, z.boolean()),
})
export type Rules = z.infer<typeof rulesSchema>

export const contentMethods = {
  /** `ownSkills` are the files of those that the window can change. */
  'content.list': gives<Content & { ownSkills: string[] }>(),
  /** Empty text removes the file. */
  'content.savePrompt': takes(
    z.strictObject({ path: z.string().regex(PROMPT_PATH, 'use a plain name'), text: z.string(), basedOn: z.string() }),
  ),
  'content.createSkill': takes(words.extend({ name: z.string().trim().min(1, 'give the skill a name') })),
  'content.saveSkill': takes(words.extend({ file: z.string(), basedOn: words })),
  'content.importSkill': command,
  'content.removeSkill': takes(z.strictObject({ file: z.string() })),
  /** `askedByPattern` are the tools that need approval by an entry other than their name. */
  'content.rules': gives<Rules & { askedByPattern: string[] }>(),
  'content.setRules': takes(rulesSchema.partial()),
}
