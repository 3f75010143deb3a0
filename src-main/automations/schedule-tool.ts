import { z } from 'zod'
import type { Tool } from '../agent/tool.ts'
import { describeTiming, localTimeZone, wallClock } from '../common/timing-words.ts'
import type { Job, Timing } from '../contract/automations.ts'
import { BotyardError, InputError } from '../contract/errors.ts'
import type { RunRequest } from '../contract/run-request.ts'
import type { Plan } from '../runs/plan.ts'
import { repeatable, withOverrides } from '../runs/requests.ts'
import { isMadeBy, isOver, type Draft, type Jobs } from './jobs.ts'
import { NO_HOST } from './places.ts'

const seconds = z.int().positive().max(300_000_000)

const inputSchema = z.object({
  action: z.enum(['create', 'list', 'cancel']),
  content: z.string().max(20_000).nullish().describe('The task. Its run will not see this conversation.'),
  run_at: z.string().nullish().describe('When it first runs, such as 2027-03-01T09:00.'),
  delay_seconds: seconds.nullish().describe('In place of run_at.'),
  recurrence_type: z.enum(['none', 'interval', 'cron']).nullish(),
  recurrence_interval_seconds: seconds.nullish(),
  recurrence_cron_expression: z.string().nullish().describe('Five fields. It needs no run_at.'),
  recurrence_end_at: z.string().nullish(),
  time_zone: z.string().nullish().describe("Such as Europe/Berlin. The default is the user's."),
  job_id: z.string().nullish().describe('For cancel.'),
})
type ScheduleInput = z.infer<typeof inputSchema>

export interface ScheduleToolNeeds {
  jobs: Jobs
  plan: Plan
  /** The job that started this run, if one did. */
  startedBy: () => Job | undefined
  add: (draft: Omit<Draft, 'allowed'>) => Promise<Job>
  hasHost: () => Promise<boolean>
}

const refuse = (message: string) => new InputError('bad-schedule', message)

export function scheduleTool(needs: ScheduleToolNeeds): Tool<ScheduleInput> {
  const { jobs, plan, startedBy } = needs
  const maker = () => startedBy()?.madeBy ?? { bot: plan.bot.id, chat: plan.request.chat }
  const own = async () => (await jobs.records.list()).items.filter((job) => isMadeBy(job, maker()))
  const warning = async () => ((await needs.hasHost()) ? [] : [`Tell the user: ${NO_HOST}`])

  function line(job: Job): string {
    const [next] = jobs.nextTimes(job, 1)
    const { timeZone } = job.timing
    const state = next ? `Next: ${wallClock(next, timeZone)} ${timeZone}` : job.paused ? 'Paused' : 'On its last run'
    return `${job.id}: ${describeTiming(job.timing)}. ${state}. Task: ${JSON.stringify(job.request.task.slice(0, 300))}`
  }

  const actions: Record<ScheduleInput['action'], (input: ScheduleInput) => Promise<string[]>> = {
    async create(input) {
      if (startedBy()) throw refuse('A run that a schedule started cannot make schedules.')
      if (!input.content?.trim()) throw refuse('Give content: the task to run.')
      const request = { ...pinnedRequest(plan), task: input.content }
      const job = await needs.add({ request, timing: timingFrom(input, Date.now()), madeBy: maker() })
      const isHeard = (job.madeBy?.chat?.channel ?? 'console') !== 'console'
      const where = isHeard ? 'Its answer comes to this chat.' : 'Its answer will be under Runs, not here.'
      return [`Scheduled ${line(job)}`, where, ...(await warning())]
    },
    async list() {
      const lines = (await own()).filter((job) => !isOver(job)).map(line)
      const zone = localTimeZone()
      const weekday = new Date(Date.now()).toLocaleDateString('en', { weekday: 'long' })
      const clock = `It is now ${weekday} ${wallClock(Date.now(), zone)} in ${zone}.`
      return lines.length > 0 ? [clock, ...lines, ...(await warning())] : [clock, 'You have no schedules.']
    },
    async cancel({ job_id }) {
      const job = (await own()).find(({ id }) => id === job_id)
      if (!job) throw refuse('You have no schedule with that job_id. List them to see their ids.')
      await jobs.records.remove(job.id)
      return [`Cancelled ${job.id}.`]
    },
  }

  return {
    name: 'schedule',
    description:
      'Runs a task later, once or again and again. Also lists your schedules with the time now, or cancels one.',
    input: inputSchema,
    summarize: ({ action, content, job_id }) => `schedule ${action} ${content ?? job_id ?? ''}`.trim(),
    async run(input) {
      try {
        return { status: 'ok', text: (await actions[input.action](input)).join('\n') }
      } catch (error) {
        if (!(error instanceof BotyardError)) throw error
        return { status: 'failed', text: `${error.message} ${error.hint ?? ''}`.trim() }
      }
    },
  }
}

/** Spelled out, so that a later edit to the bot or the config cannot widen these. Its grants guard the rest. */
function pinnedRequest({ request, settings }: Plan): RunRequest {
  const { model, model_provider, folder, access, network, allow_hosts, ask_before_commands = false } = settings
  const { max_tool_iterations, timeout_seconds, max_total_tokens, max_cost_usd } = settings
  // What a chat sent along was for one message.
  return withOverrides(
    { ...repeatable(request), copy: request.chat ? undefined : request.copy },
    {
      ...{ model, model_provider, folder, access, network, allow_hosts, ask_before_commands },
      ...{ max_tool_iterations, timeout_seconds, max_total_tokens, max_cost_usd },
    },
  )
}

function timingFrom(input: Omit<ScheduleInput, 'action'>, now: number): Timing {
  const { run_at, delay_seconds, recurrence_interval_seconds: seconds, recurrence_cron_expression: expression } = input
  if (run_at && delay_seconds) throw refuse('Give run_at or delay_seconds, not both.')
  const first = delay_seconds ? new Date(now + delay_seconds * 1000).toISOString() : run_at || undefined
  const bounds = { timeZone: input.time_zone || localTimeZone(), end: input.recurrence_end_at || undefined }
  switch (input.recurrence_type ?? (expression ? 'cron' : seconds ? 'interval' : 'none')) {
    case 'cron':
      if (!expression) throw refuse('Give recurrence_cron_expression.')
      return { kind: 'cron', expression, ...bounds }
    case 'interval':
      if (!seconds) throw refuse('Give recurrence_interval_seconds.')
      return { kind: 'interval', seconds, from: first, ...bounds }
    case 'none':
      if (!first) throw refuse('Give run_at or delay_seconds.')
      return { kind: 'once', at: first, ...bounds }
  }
}
