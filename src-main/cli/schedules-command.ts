import { Option, type Command } from 'commander'
import { hasHost, NO_HOST } from '../automations/places.ts'
import { describeTiming, localTimeZone, wallClock } from '../common/timing-words.ts'
import { headline, sandboxNote } from '../common/words.ts'
import type { ShownJob, Timing } from '../contract/automations.ts'
import { InputError } from '../contract/errors.ts'
import type { FlatRequest } from '../contract/run-request.ts'
import { accessSchema } from '../contract/settings.ts'
import type { Engine } from '../engine.ts'
import {
  broadFolderOption,
  jsonCommand,
  jsonOption,
  requestFromFlags,
  sandboxOption,
  subcommand,
  wholeNumber,
  type JsonFlag,
} from './options.ts'
import { print, printJson, printTable, report, reportProblem } from './output.ts'

interface AddOptions extends Pick<FlatRequest, 'bot' | 'model' | 'folder' | 'access' | 'sandbox' | 'allowBroadFolder'> {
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
  const command = subcommand(program, 'schedules', 'run a bot later, once or again and again')

  jsonCommand(command, 'list', 'list the schedules, with their next time and last outcome').action(
    async ({ json }: JsonFlag) => {
      const { jobs, brokenJobs } = await (await engine.automations()).list()
      for (const { problem } of brokenJobs) reportProblem(problem)
      if (json) return printJson(jobs.map(asJson))
      if (jobs.length === 0) return report('There are no schedules. Make one with "botyard schedules add".\n')
      printTable([['ID', 'WHEN', 'NEXT', 'LAST', 'TASK'], ...jobs.map(asRow)])
    },
  )

  subcommand(command, 'add', 'make a schedule')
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
      const job = await automations.save({ request: requestFromFlags(task, request), timing: timingOf(options) })
      const next = automations.jobs.nextTimes(job, 1)
      if (json) printJson(asJson({ ...job, next, waiting: [] }))
      else print(`${job.id}  ${describeTiming(job.timing)}${noteOn(job)}`)
      await warnIfUnattended(engine)
    })

  jsonCommand(command, 'remove <id>', "move a schedule to the workspace's trash").action(
    async (id: string, { json }: JsonFlag) => {
      await (await engine.automations()).jobs.records.remove(id)
      if (json) printJson({ removed: id })
      else print(`Removed ${id}.`)
    },
  )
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

const noteOn = ({ allowed }: Pick<ShownJob, 'allowed'>) =>
  sandboxNote(allowed.find((grant) => grant.kind === 'shell')?.sandbox)

function asRow({ id, request, timing, paused, next: [next], running, last, allowed }: ShownJob): string[] {
  return [
    id,
    describeTiming(timing),
    next ? wallClock(next, timing.timeZone) : paused ? 'paused' : 'none',
    running ? 'running' : (last?.outcome ?? 'none'),
    headline(request.task, 60) + noteOn({ allowed }),
  ]
}
