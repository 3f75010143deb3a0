import {
  Ban,
  Bot,
  Brain,
  Check,
  ChevronRight,
  Globe,
  Hand,
  Info,
  MessageCircleQuestion,
  Minus,
  Sparkles,
  TriangleAlert,
  X,
} from 'lucide-react'
import { Spinner } from '@radix-ui/themes'
import { memo, useMemo, type ReactNode } from 'react'
import { phraseOf } from '../../../src-main/common/step-phrase.ts'
import { describeTally } from '../../../src-main/common/words.ts'
import type { Observation, Preparation } from '../../../src-main/contract/run-events.ts'
import type { RunState, Step, StepOf } from '../../../src-main/contract/run-state.ts'
import { shortfallOf } from '../../../src-main/contract/run-summary.ts'
import { Markdown } from '../../ui/Markdown.tsx'
import { ProblemNote } from '../../ui/ProblemNote.tsx'
import { escapeInvisible, formatCount, formatDuration } from '../../ui/format.ts'
import { useNow } from '../../ui/use-now.ts'
import { StatusIcon } from '../RunStatus.tsx'
import styles from './Steps.module.css'

const STAGES: Record<Preparation['stage'], string> = {
  image: 'Sandbox',
  install: 'Install',
  verify: 'Verify',
  files: 'Copy',
  setup: 'Set up',
  uninstall: 'Uninstall',
}
const LIMITS: Record<string, string> = {
  'max-iterations': 'steps',
  'max-tokens': 'tokens',
  'max-cost': 'money',
  timeout: 'time',
}
const VERDICTS = { ok: '', failed: 'Failed', 'timed-out': 'Timed out', blocked: 'Blocked', denied: 'Not allowed' }

const passed = <Check role="img" aria-label="Succeeded" color="var(--green-11)" />
const failed = <X role="img" aria-label="Failed" color="var(--red-11)" />
const refused = <Ban role="img" aria-label="Not run" color="var(--amber-11)" />
const held = <Hand role="img" aria-label="Waiting for you" color="var(--amber-11)" />
const MARKS = { ok: passed, cached: passed, failed, 'timed-out': failed, blocked: refused, denied: refused }

function markOf(open: boolean, status?: keyof typeof MARKS): ReactNode {
  if (open) return <Spinner role="img" aria-label="In progress" />
  return status ? MARKS[status] : <Minus role="img" aria-label="Cut short" />
}

interface StepRowProps<Shown = Step> {
  name: string
  step: Shown
  unfolded?: boolean
  onFold: (name: string, unfolded: boolean) => void
}

export const StepRow = memo(function StepRow({ step, ...folding }: StepRowProps) {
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
      return <CallRow step={step} {...folding} />
    case 'summary':
      return <SummaryRow step={step} {...folding} />
    case 'message':
      return (
        <>
          <p className={styles.task}>{step.text}</p>
          {!step.isRead && <span className={styles.aside}>The bot has not read this yet.</span>}
        </>
      )
    case 'question':
      return <QuestionRow step={step} />
    case 'child':
      return <ChildRow step={step} />
  }
})

/** The last result has a tab of its own. Earlier ones are part of the conversation. */
export function EndingRow({ run, isLast }: { run: RunState; isLast: boolean }) {
  const { status, result, problem, iterations } = run
  const shortfall = shortfallOf(run)
  if (shortfall) {
    const words = {
      'at-limit': `It used all of its ${LIMITS[problem?.code ?? '']} before it finished.`,
      'gave-up': 'The bot could not finish the task.',
      'needs-answer': 'The bot needs an answer from you.',
    }
    return (
      <Row mark={<StatusIcon status={status} shortfall={shortfall} />}>
        <span className={styles.quiet}>{words[shortfall]}</span>
        {result && !isLast && <Markdown text={result} />}
      </Row>
    )
  }
  if (status === 'failed' || status === 'interrupted') {
    return <ProblemNote title={status === 'failed' ? 'The run failed' : 'The run was interrupted'} problem={problem} />
  }
  const done = `Finished in ${formatCount(iterations, 'step')}.`
  return (
    <Row mark={<StatusIcon status={status} />}>
      {result && !isLast ? (
        <Markdown text={result} />
      ) : (
        <span className={styles.quiet}>{status === 'done' ? done : 'This run was stopped before it finished.'}</span>
      )}
    </Row>
  )
}

function Row({ mark, children }: { mark: ReactNode; children: ReactNode }) {
  return (
    <div className={styles.step}>
      <span className={styles.mark}>{mark}</span>
      <div className={styles.body}>{children}</div>
    </div>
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

/** In place of `children` until the provider may be asked again. */
function Countdown({ until = 0, children }: { until?: number; children: ReactNode }) {
  const now = useNow(true)
  if (until <= now) return children
  return (
    <span className={styles.quiet} role="timer">
      The model’s provider is limiting requests. Asking again in{' '}
      {formatDuration(Math.ceil((until - now) / 1000) * 1000)}.
    </span>
  )
}

function ReplyRow({ step: { open, final, text, reasoning, correction, waitsUntil } }: { step: StepOf<'reply'> }) {
  if (correction) {
    return (
      <Row mark={<TriangleAlert color="var(--amber-11)" />}>
        <span className={styles.quiet}>This reply was of no use, and the model was told: {correction}</span>
      </Row>
    )
  }
  const said = final ? '' : text
  const thinking = <span className={styles.quiet}>Thinking…</span>
  return (
    <Row mark={open ? markOf(open) : said ? <Sparkles /> : <Brain />}>
      {reasoning && <span className={styles.quiet}>{reasoning.trim()}</span>}
      {said && <Markdown text={said} />}
      {!said && !reasoning && (open && waitsUntil ? <Countdown until={waitsUntil}>{thinking}</Countdown> : thinking)}
    </Row>
  )
}

function CallRow({ name, step, unfolded, onFold }: StepRowProps<StepOf<'call'>>) {
  const { open, call, summary, observation, waiting } = step
  const phrase = useMemo(() => phraseOf(call.name, call.arguments), [call])
  const isUnfolded = unfolded ?? (observation !== undefined && !['ok', 'denied'].includes(observation.status))
  const heading = (
    <>
      <span className={styles.phrase}>{escapeInvisible(phrase)}</span>
      {observation && <span className={styles.aside}>{VERDICTS[observation.status]}</span>}
    </>
  )
  return (
    <Row mark={open && waiting ? held : markOf(open, observation?.status)}>
      <Fold heading={heading} isUnfolded={isUnfolded} onFold={(wanted) => onFold(name, wanted)}>
        <code>{escapeInvisible(summary)}</code>
        {isUnfolded && observation && <Outcome observation={observation} />}
        {isUnfolded && !observation && <pre>{open ? 'Its output is in the terminal.' : 'It did not finish.'}</pre>}
      </Fold>
    </Row>
  )
}

function QuestionRow({ step: { open, question, answer } }: { step: StepOf<'question'> }) {
  return (
    <Row mark={open ? held : question.host ? <Globe /> : <MessageCircleQuestion />}>
      <span className={styles.quiet}>
        {question.host ? `It asked to contact ${question.host}.` : escapeInvisible(question.text)}
      </span>
      {answer ? (
        <p className={styles.task}>{answer}</p>
      ) : (
        !open && <span className={styles.aside}>No one answered.</span>
      )}
    </Row>
  )
}

function SummaryRow({
  name,
  step: { open, text, waitsUntil },
  unfolded = false,
  onFold,
}: StepRowProps<StepOf<'summary'>>) {
  return (
    <Row mark={open ? markOf(open) : <Info />}>
      <Fold
        isUnfolded={unfolded}
        onFold={(wanted) => onFold(name, wanted)}
        heading={<span>Notes that replace the earlier steps, to make room</span>}
      >
        {unfolded && <pre tabIndex={0}>{text || 'The model has not written them yet.'}</pre>}
      </Fold>
      {open && waitsUntil && <Countdown until={waitsUntil}>{null}</Countdown>}
    </Row>
  )
}

function ChildRow({ step: { child, tally, problem } }: { step: StepOf<'child'> }) {
  const { name, model, ownSandbox } = child
  return (
    <Row mark={<Bot />}>
      <div className={styles.child} role="group" aria-label={`Delegated to ${name}`}>
        <span>
          <b>{name}</b>{' '}
          <span className={styles.aside}>
            {model}
            {ownSandbox && ', in its own sandbox'}
          </span>
        </span>
        <span className={styles.aside}>{describeTally(tally)}</span>
      </div>
      {problem && <span className={styles.quiet}>It did not finish: {problem.message}</span>}
    </Row>
  )
}

interface FoldProps {
  heading: ReactNode
  isUnfolded: boolean
  onFold: (unfolded: boolean) => void
  children: ReactNode
}

function Fold({ heading, isUnfolded, onFold, children }: FoldProps) {
  return (
    <details className={styles.call} open={isUnfolded}>
      <summary
        onClick={(event) => {
          event.preventDefault()
          onFold(!isUnfolded)
        }}
      >
        {heading}
        <ChevronRight />
      </summary>
      {children}
    </details>
  )
}

function Outcome({ observation: { status, text } }: { observation: Observation }) {
  if (status === 'denied') return <div className={styles.refusal}>This was not allowed, and the bot was told so.</div>
  if (status !== 'blocked') return <pre tabIndex={0}>{text}</pre>
  return <div className={styles.refusal}>{/^REASON: (.*)/m.exec(text)?.[1] ?? text}</div>
}
