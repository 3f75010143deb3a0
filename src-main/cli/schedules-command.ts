import { Option, type Command } from 'commander'
import type { ShownJob, Timing } from '../contract/automations.ts'
import { InputError } from '../contract/errors.ts'
import type { RunRequest } from '../contract/run-request.ts'
import { hasNoSandbox } from '../contract/sandbox-kinds.ts'
import { accessSchema } from '../contract/settings.ts'
import { describeTiming, localTimeZone, wallClock } from '../contract/timing-words.ts'
import { headline } from '../contract/words.ts'
import type { Engine } from '../engine.ts'
import { hasHost, NO_HOST } from '../platform/automation-places.ts'
import { broadFolderOption, jsonOption, sandboxOption, wholeNumber } from './options.ts'
import { print, printJson, printTable, report, reportProblem } from './output.ts'

interface AddOptions extends Pick<RunRequest, 'bot' | 'model' | 'folder' | 'access' | 'sandbox' | 'allowBroadFolder'> {
  at?: string
  every?: number
  cron?: string
  until?: string
  timeZone?: string
  json?: boolean
}

export async function warnIfUnattended(engine: Engine): Promise<void> {
  if (!(await hasHost(engine.workspace.home))) report(`${NO_HOST}\n`)
}

export function addSchedulesCommand(program: Command, engine: Engine): void {
  const command = program.command('schedules').description('run a bot later, once or again and again')

  command
    .command('list')
    .description('list the schedules, with their next time and last outcome')
    .addOption(jsonOption())
    .action(async ({ json }: { json?: boolean }) => {
      const { jobs, brokenJobs } = await (await engine.automations()).list()
      for (const { problem } of brokenJobs) reportProblem(problem)
      if (json) return printJson(jobs.map(asJson))
      if (jobs.length === 0) return report('There are no schedules. Make one with "botyard schedules add".\n')
      printTable([['ID', 'WHEN', 'NEXT', 'LAST', 'TASK'], ...jobs.map(asRow)])
    })

  command
    .command('add')
    .description('make a schedule')
    .argument('<task>', 'what the bot should do')
    .requiredOption('--bot <bot>', "a bot's name, or its file")
    .option('--at <time>', 'once, or with --every the first time, such as 2027-03-01T09:00')
    .option('--every <seconds>', 'again and again', wholeNumber)
    .addOption(new Option('--cron <expression>', 'five fields, such as "0 9 * * 1-5"').conflicts(['at', 'every']))
    .option('--until <time>', 'when it stops repeating')
    .option('--time-zone <zone>', "such as Europe/Berlin (default: this computer's)")
    .option('--model <provider/name>', "in place of the bot's")
    .option('--folder <dir>', "in place of the bot's")
    .addOption(new Option('--access <level>', 'what it may do to the folder').choices(accessSchema.options))
    .addOption(sandboxOption())
    .addOption(broadFolderOption())
    .addOption(jsonOption())
    .action(async (task: string, options: AddOptions) => {
      const { at, every, cron, until, timeZone, json, ...request } = options
      const automations = await engine.automations()
      const job = await automations.save({ request: { ...request, task }, timing: timingOf(options) })
      const next = automations.jobs.nextTimes(job, 1)
      if (json) printJson(asJson({ ...job, next, waiting: [] }))
      else print(`${job.id}  ${describeTiming(job.timing)}${sandboxNote(job)}`)
      await warnIfUnattended(engine)
    })

  command
    .command('remove')
    .description("move a schedule to the workspace's trash")
    .argument('<id>')
    .addOption(jsonOption())
    .action(async (id: string, { json }: { json?: boolean }) => {
      await (await engine.automations()).jobs.records.remove(id)
      if (json) printJson({ removed: id })
      else print(`Removed ${id}.`)
    })
}

function timingOf({ at, every, cron, until, timeZone = localTimeZone() }: AddOptions): Timing {
  if (cron !== undefined) return { kind: 'cron', expression: cron, timeZone, end: until }
  if (every !== undefined) return { kind: 'interval', seconds: every, from: at, timeZone, end: until }
  if (at !== undefined) return { kind: 'once', at, timeZone }
  throw new InputError('bad-schedule', 'The schedule has no time.', 'Give --at, --every or --cron.')
}

function asJson({ id, request, timing, paused, next: [next], running, last, waiting, madeBy }: ShownJob) {
  const state = { paused, running: Boolean(running), next: next ? new Date(next).toISOString() : null }
  return { id, task: request.task, bot: request.bot, timing, ...state, last: last ?? null, waiting, madeBy }
}

const sandboxNote = ({ allowed }: Pick<ShownJob, 'allowed'>) => (hasNoSandbox(allowed) ? ' (no sandbox)' : '')

function asRow({ id, request, timing, paused, next: [next], running, last, allowed }: ShownJob): string[] {
  return [
    id,
    describeTiming(timing),
    next ? wallClock(next, timing.timeZone) : paused ? 'paused' : 'none',
    running ? 'running' : (last?.outcome ?? 'none'),
    headline(request.task, 60) + sandboxNote({ allowed }),
  ]
}
