import { Spinner } from '@radix-ui/themes'
import { Ban, Check, ChevronRight, Info, Minus, Sparkles, TriangleAlert, X } from 'lucide-react'
import { memo, type ReactNode } from 'react'
import type { Observation, Preparation } from '../../src-main/contract/run-events.ts'
import type { Step } from '../../src-main/contract/run-state.ts'
import { Markdown } from '../ui/Markdown.tsx'
import styles from './Steps.module.css'

type StepOf<Kind> = Extract<Step, { kind: Kind }>

const STAGES: Record<Preparation['stage'], string> = {
  image: 'Sandbox',
  install: 'Install',
  verify: 'Check',
  files: 'Copy',
  setup: 'Set up',
  uninstall: 'Uninstall',
}

const passed = <Check role="img" aria-label="Succeeded" color="var(--green-11)" />
const failed = <X role="img" aria-label="Failed" color="var(--red-11)" />
const refused = <Ban role="img" aria-label="Not run" color="var(--amber-11)" />
const MARKS = { ok: passed, cached: passed, failed, 'timed-out': failed, blocked: refused, denied: refused }

function markOf(open: boolean, status?: keyof typeof MARKS): ReactNode {
  if (open) return <Spinner role="img" aria-label="In progress" />
  return status ? MARKS[status] : <Minus role="img" aria-label="Cut short" />
}

export function Steps({ steps }: { steps: Step[] }) {
  return (
    <ol className={styles.steps}>
      {steps.map((step) => (
        <StepRow key={step.id} step={step} />
      ))}
    </ol>
  )
}

const StepRow = memo(function StepRow({ step }: { step: Step }) {
  switch (step.kind) {
    case 'notice':
      return (
        <Row mark={step.level === 'warning' ? <TriangleAlert color="var(--amber-11)" /> : <Info />}>
          <span className={styles.quiet}>{step.text}</span>
        </Row>
      )
    case 'preparation':
      return <PreparationRow step={step} />
    case 'reply':
      return <ReplyRow step={step} />
    case 'call':
      return <CallRow step={step} />
  }
})

function Row({ mark, children }: { mark: ReactNode; children: ReactNode }) {
  return (
    <li className={styles.step}>
      <span className={styles.mark}>{mark}</span>
      <div className={styles.body}>{children}</div>
    </li>
  )
}

function PreparationRow({ step: { open, status, preparation } }: { step: StepOf<'preparation'> }) {
  return (
    <Row mark={markOf(open, status)}>
      <div className={styles.preparation}>
        <span title={preparation.tool}>{STAGES[preparation.stage]}</span>
        <code title={preparation.label}>{preparation.label}</code>
        {status === 'cached' && <span className={styles.aside}>cached</span>}
      </div>
    </Row>
  )
}

function ReplyRow({ step: { open, final, text, reasoning } }: { step: StepOf<'reply'> }) {
  // The final reply is shown once, as the result.
  const said = final ? '' : text
  if (!open && !said && !reasoning) return null
  return (
    <Row mark={open ? markOf(open) : <Sparkles />}>
      {reasoning && <span className={styles.quiet}>{reasoning}</span>}
      {said && <Markdown text={said} />}
      {!said && !reasoning && <span className={styles.quiet}>Thinking…</span>}
    </Row>
  )
}

function CallRow({ step: { open, summary, observation } }: { step: StepOf<'call'> }) {
  const wentWrong = observation !== undefined && observation.status !== 'ok'
  return (
    <Row mark={markOf(open, observation?.status)}>
      <details className={styles.call} open={wentWrong}>
        <summary>
          <code>{summary}</code>
          {wentWrong && <span className={styles.aside}>{describeFailure(observation)}</span>}
          <ChevronRight />
        </summary>
        <pre tabIndex={0}>{observation?.text ?? (open ? 'Its output is in the terminal.' : 'It did not finish.')}</pre>
      </details>
    </Row>
  )
}

function describeFailure({ status, exitCode }: Observation): string {
  return status === 'failed' && exitCode !== undefined ? `exit ${exitCode}` : status.replace('-', ' ')
}
