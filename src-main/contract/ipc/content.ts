import { z } from 'zod'
import { PROMPT_PATH, type Content } from '../content.ts'
import { iterationsSchema, secondsSchema } from '../settings.ts'
import { ownTools } from '../tool-rules.ts'
import { method } from './method.ts'

const words = z.strictObject({
  description: z.string().trim().min(1, 'say when a bot should use the skill').max(2000),
  body: z.string(),
})
const toolName = z.enum(Object.keys(ownTools) as (keyof typeof ownTools)[])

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
  'content.list': method(z.void(), z.custom<Content & { ownSkills: string[] }>()),
  /** Empty text removes the file. */
  'content.savePrompt': method(
    z.strictObject({ path: z.string().regex(PROMPT_PATH, 'use a plain name'), text: z.string(), basedOn: z.string() }),
    z.void(),
  ),
  'content.createSkill': method(words.extend({ name: z.string().trim().min(1, 'give the skill a name') }), z.void()),
  'content.saveSkill': method(words.extend({ file: z.string(), basedOn: words }), z.void()),
  'content.importSkill': method(z.void(), z.void()),
  'content.removeSkill': method(z.strictObject({ file: z.string() }), z.void()),
  'content.rules': method(z.void(), z.custom<Rules>()),
  'content.setRules': method(rulesSchema.partial(), z.void()),
}
