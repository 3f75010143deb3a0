import type { Job } from '../contract/automations.ts'
import { InputError } from '../contract/errors.ts'
import type { Engine } from '../engine.ts'
import { beyond } from '../runs/reach.ts'
import type { Ending } from '../scheduler/scheduler.ts'

/** Starts the run of a job, with no more than the job was given when it was made. */
export class ScheduledRuns {
  /** False in the daemon, where an approval is denied at once. */
  canAsk = true
  private readonly going = new Map<string, Job>()

  constructor(private readonly engine: Engine) {}

  jobOf(runId: string): Job | undefined {
    return this.going.get(runId)
  }

  async start(job: Job, signal: AbortSignal): Promise<{ runId: string; ended: Promise<Ending> }> {
    const { engine } = this
    const gained = beyond(job.allowed, await engine.rehearse(job.request))
    if (gained.length > 0) {
      const message = `The bot would now get ${gained.join(', ')}, which this schedule was not given.`
      throw new InputError('schedule-outgrown', message, 'To allow that, edit and save the schedule, or make it again.')
    }
    const run = await engine.startRun(job.request)
    this.going.set(run.id, job)
    const ending: Ending = { outcome: 'failed', didWork: false }
    const unsubscribe = engine.runs.subscribe((update) => {
      if (update.runId !== run.id || update.kind !== 'event') return
      const { event } = update
      if (event.type === 'call.started') ending.didWork = true
      if (event.type === 'work.saved') ending.leftChanges = event.changes > 0
      if (event.type === 'run.finished') Object.assign(ending, { outcome: event.outcome, problem: event.problem })
      if (event.type === 'approval.requested' && !this.canAsk) engine.runs.answer(run.id, event.callId, false)
    })
    const stop = () => run.stop()
    if (signal.aborted) stop()
    signal.addEventListener('abort', stop)
    const ended = run.finished.then(() => {
      unsubscribe()
      signal.removeEventListener('abort', stop)
      this.going.delete(run.id)
      return ending
    })
    return { runId: run.id, ended }
  }
}
