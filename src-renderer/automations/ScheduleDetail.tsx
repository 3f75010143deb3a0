import { Zap } from 'lucide-react'
import { Button, Flex, Text } from '@radix-ui/themes'
import { useQuery } from '@tanstack/react-query'
import type { ShownJob } from '../../src-main/contract/automations.ts'
import { wordingOf } from '../bots/sandbox-wording.ts'
import { nameOf } from '../bots/wording.ts'
import { call } from '../ipc/client.ts'
import { useAction } from '../ipc/use-action.ts'
import { StatusBadge } from '../runs/RunStatus.tsx'
import { showRun } from '../runs/store.ts'
import { Field } from '../ui/Field.tsx'
import { DetailPane } from '../ui/Pane.tsx'
import { ProblemNote } from '../ui/ProblemNote.tsx'
import { QuietButton } from '../ui/buttons.tsx'
import { formatCount } from '../ui/format.ts'
import { botsQuery } from '../workspace/queries.ts'
import styles from './Automations.module.css'
import { SandboxField, useSandboxOf } from './SandboxField.tsx'
import { DeleteButton, EditButton, PauseButton, usePauseAction } from './controls.tsx'
import { openDialog, refreshAutomations } from './store.ts'
import { formatSlot, timingInWords } from './timing-form.ts'

const TURNED_OFF = {
  code: 'schedules-off',
  message: 'Schedules are turned off, so this runs only when you start it.',
  hint: 'Set enabled = true under [scheduler.prompts] in config.toml.',
}

export function ScheduleDetail({ job, enabled }: { job: ShownJob; enabled: boolean }) {
  const { id, request, timing, paused, next, running, waiting, madeBy } = job
  const bot = useQuery(botsQuery).data?.items.find(({ id }) => id === request.bot)
  const pausing = usePauseAction('schedule', job)
  const runNow = useAction(() => call('automations.runNow', { id }).then(refreshAutomations))
  const folder = request.overrides?.folder ?? bot?.places[bot.settings.folder ?? '']
  const access = request.overrides?.access ?? bot?.settings.access ?? 'review'
  const sandbox = useSandboxOf()(request)
  const origin = madeBy && `The bot made this schedule${madeBy.chat ? `, and answers in ${madeBy.chat.channel}` : ''}.`

  const actions = (
    <>
      <DeleteButton kind="schedule" id={id} />
      <EditButton onClick={() => openDialog({ form: 'schedule', job })} />
      {(paused || next.length > 0) && <PauseButton paused={paused} onClick={pausing.start} />}
      <Button size="1" disabled={Boolean(running)} loading={runNow.isPending} onClick={runNow.start}>
        <Zap /> Run now
      </Button>
    </>
  )
  return (
    <DetailPane title={timingInWords(timing)} actions={actions}>
      <section className={styles.facts} aria-label="Schedule" tabIndex={0}>
        <ProblemNote problem={runNow.error ?? pausing.error ?? (enabled ? undefined : TURNED_OFF)} />
        <Field label="Task">
          <p className={styles.line}>{request.task}</p>
        </Field>
        <Field label="Bot" help={origin}>
          <p className={styles.line}>
            {bot ? nameOf(bot) : (request.bot ?? 'A custom bot')}
            <Text color="gray">
              {folder ? ` on ${folder}. ${wordingOf(sandbox).access[access].title}.` : ', with no folder'}
            </Text>
          </p>
        </Field>
        <SandboxField sandbox={sandbox} />
        <Field label="Next">
          <p className={styles.line}>
            {next.map((at) => formatSlot(at, timing.timeZone)).join('\n') ||
              (paused ? 'None while it is paused.' : 'It has no more times. Edit it to set some.')}
          </p>
        </Field>
        <Field label="Last run">
          <LastRun job={job} />
        </Field>
        {waiting.length > 0 && (
          <Field label="To review">
            {waiting.map(({ runId, changes, at }) => (
              <Flex key={runId} className={styles.run}>
                <Button size="1" variant="soft" highContrast onClick={() => showRun(runId)}>
                  Review {formatCount(changes, 'change')}
                </Button>
                <Text color="gray">from {formatSlot(at, timing.timeZone)}</Text>
              </Flex>
            ))}
          </Field>
        )}
      </section>
    </DetailPane>
  )
}

function LastRun({ job: { running, last, retry, timing } }: { job: ShownJob }) {
  const run = running ? { ...running, at: running.since, outcome: 'running' as const, problem: undefined } : last
  if (!run) return <p className={styles.line}>It has not run yet.</p>
  const { runId, at, outcome, problem } = run
  return (
    <>
      <Flex className={styles.run}>
        <StatusBadge status={outcome} />
        {formatSlot(at, timing.timeZone)}
        {runId && (
          <QuietButton size="1" onClick={() => showRun(runId)}>
            Open the run
          </QuietButton>
        )}
      </Flex>
      {outcome === 'failed' && <ProblemNote problem={problem} />}
      {retry && (
        <Text color="gray">It did no work, so it is tried again at {formatSlot(retry.at, timing.timeZone)}.</Text>
      )}
    </>
  )
}
