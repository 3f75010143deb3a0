import { z } from 'zod'
import { problemSchema } from './problem.ts'
import { storedRequestSchema } from './run-request.ts'
import { accessSchema, networkSchema, sandboxInUseSchema } from './settings.ts'
import { chargeSchema, spentSchema } from './spending.ts'
import { toolStageSchema } from './tool-definition.ts'

const toolCallSchema = z.object({
  id: z.string(),
  name: z.string(),
  /** JSON as the model wrote it, which may be malformed. */
  arguments: z.string(),
})
export type ToolCall = z.infer<typeof toolCallSchema>

const observationSchema = z.object({
  /** All that the model sees. The other fields are for people. */
  text: z.string(),
  status: z.enum(['ok', 'failed', 'timed-out', 'blocked', 'denied']),
  exitCode: z.number().optional(),
})
export type Observation = z.infer<typeof observationSchema>

/** What a run's log records of its settings. */
const runSetupSchema = z.object({
  request: storedRequestSchema,
  botName: z.string(),
  model: z.string(),
  /** The host that serves the model, where that is known. */
  service: z.string().optional(),
  /** What was handed out for the run, by name and in words. */
  secrets: z.array(z.string()).optional(),
  folder: z.string().optional(),
  access: accessSchema,
  network: networkSchema,
  tools: z.array(z.string()),
  askBeforeCommands: z.boolean().optional(),
  maxIterations: z.number(),
  timeoutSeconds: z.number(),
  maxTokens: z.number().optional(),
  maxCost: z.number().optional(),
  maxWriteMb: z.number().optional(),
  /** By the run that this one resumes. It counts against the limits. */
  spent: spentSchema.optional(),
})
export type RunSetup = z.infer<typeof runSetupSchema>

/** One piece of work that gets the sandbox ready. */
const preparationSchema = z.object({
  stage: z.enum(['image', ...toolStageSchema.options]),
  /** The command, or what is being done. */
  label: z.string(),
  tool: z.string().optional(),
  /** Its place in the tool's list for this stage. */
  index: z.number().optional(),
})
export type Preparation = z.infer<typeof preparationSchema>

const childSchema = z.object({
  name: z.string(),
  model: z.string(),
  service: z.string().optional(),
  maxIterations: z.number(),
  /** Its access, when that is not its parent's sandbox. */
  ownSandbox: z.object({ access: accessSchema, network: networkSchema }).optional(),
})
export type Child = z.infer<typeof childSchema>

const savedSchema = z.object({
  /** How many changes wait for review. */
  changes: z.number(),
  /** How many files were left in `/outputs`. */
  outputs: z.number(),
  /** How many changes were applied as the run ended. */
  applied: z.number().optional(),
  /** The first change that should have been applied then and could not, with the reason. */
  conflict: z.object({ text: z.string() }).optional(),
  /** Not all of `/outputs` fitted the limit on writing. */
  overLimit: z.boolean().optional(),
})
export type Saved = z.infer<typeof savedSchema>

const questionSchema = z.object({
  id: z.string(),
  text: z.string(),
  choices: z.array(z.string()),
  /** Set when Botyard asks whether the bot may contact this host. Only one of the choices answers that. */
  host: z.string().optional(),
})
export type Question = z.infer<typeof questionSchema>

export const planSchema = z.array(z.object({ text: z.string(), status: z.enum(['todo', 'doing', 'done']) }))
export type BotPlan = z.infer<typeof planSchema>

/** Of a request to the model. */
const sent = { bytes: z.number().optional(), pictures: z.number().optional() }

export const outcomeSchema = z.enum(['done', 'failed', 'stopped', 'interrupted'])
export type Outcome = z.infer<typeof outcomeSchema>

const event = <Type extends string, Shape extends z.ZodRawShape>(type: Type, shape: Shape) =>
  z.object({ type: z.literal(type), seq: z.number(), at: z.number(), ...shape })

export const runEventSchema = z.discriminatedUnion('type', [
  event('run.started', { version: z.number(), setup: runSetupSchema }),
  /** With `withheld`, it tells of secrets that were masked. */
  event('notice', { level: z.enum(['info', 'warning']), text: z.string(), withheld: z.array(z.string()).optional() }),
  /** `remote` names it when it is on another computer. */
  event('sandbox.chosen', { kind: sandboxInUseSchema, remote: z.string().optional() }),
  event('preparation.started', { preparation: preparationSchema }),
  event('preparation.finished', { status: z.enum(['ok', 'failed', 'cached']) }),
  /** The time limit counts from here. */
  event('sandbox.ready', {}),
  /** It follows the task in the first message. */
  event('folder.shown', { text: z.string() }),
  event('message.typed', { text: z.string() }),
  /** The bot at work gets what was typed since it last looked. */
  event('messages.read', {}),
  event('reply.started', sent),
  event('reply.delta', { part: z.enum(['text', 'reasoning']), text: z.string() }),
  /** With a `correction`, the reply was of no use, and the model was told that. */
  /** The server turned the request for a reply or a summary away. It is sent again at this time. */
  event('reply.delayed', { until: z.number() }),
  event('reply.finished', {
    text: z.string(),
    calls: z.array(toolCallSchema),
    correction: z.string().optional(),
    ...chargeSchema.shape,
  }),
  /** Ends a reply or a summary that never arrived whole. */
  event('reply.failed', chargeSchema.shape),
  event('summary.started', sent),
  /** From here the model sees the task, this text, and its last `keptReplies` replies with their results. */
  event('summary.finished', { text: z.string(), keptReplies: z.number(), ...chargeSchema.shape }),
  /** The events up to the matching `child.finished` are the child's. No time counts until `child.ready`. */
  event('child.started', { child: childSchema }),
  event('child.ready', {}),
  event('child.finished', { problem: problemSchema.optional() }),
  /** `outside` names what takes the call, when that is outside the sandbox. */
  event('call.started', { call: toolCallSchema, summary: z.string(), outside: z.string().optional() }),
  /** The call that has just started waits for the user. The time limit does not count until they answer. */
  event('approval.requested', { callId: z.string() }),
  event('approval.resolved', { callId: z.string(), allowed: z.boolean(), timedOut: z.boolean().optional() }),
  /** The time limit does not count until the answer. That has no text when no one gave any. */
  event('question.asked', { question: questionSchema }),
  event('question.answered', { text: z.string().optional() }),
  event('plan.updated', { steps: planSchema }),
  /** The bytes are those since the last such event for this host. */
  event('host.contacted', { host: z.string(), sent: z.number(), received: z.number() }),
  event('host.refused', { host: z.string(), text: z.string() }),
  event('call.finished', { callId: z.string(), observation: observationSchema }),
  /** A child under review changed these, so they are not applied with the rest. All below counts, unless one ends in `/`. */
  event('changes.held', { paths: z.array(z.string()) }),
  event('work.saved', savedSchema.shape),
  /** Every run has exactly one, and it is the last. */
  event('run.finished', { outcome: outcomeSchema, result: z.string().optional(), problem: problemSchema.optional() }),
])
export type RunEvent = z.infer<typeof runEventSchema>

type Unstamped<Event> = Event extends unknown ? Omit<Event, 'seq' | 'at'> : never
export type NewRunEvent = Unstamped<RunEvent>

/** What listeners get. `offset` is the length of the terminal text before this piece. */
export type RunUpdate =
  { runId: string; kind: 'event'; event: RunEvent } | { runId: string; kind: 'terminal'; offset: number; text: string }
