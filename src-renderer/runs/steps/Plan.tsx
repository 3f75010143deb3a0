import { Progress } from '@radix-ui/themes'
import { ArrowRight, Check, ChevronRight, Circle } from 'lucide-react'
import type { BotPlan } from '../../../src-main/contract/run-events.ts'
import styles from './Plan.module.css'

const MARKS = {
  todo: <Circle role="img" aria-label="To do" color="var(--gray-9)" />,
  doing: <ArrowRight role="img" aria-label="Under way" color="var(--accent-11)" />,
  done: <Check role="img" aria-label="Finished" color="var(--green-11)" />,
}

export function Plan({ steps, isGoing }: { steps: BotPlan; isGoing: boolean }) {
  const done = steps.filter(({ status }) => status === 'done').length
  return (
    <details className={styles.plan} aria-label="Plan" open={isGoing}>
      <summary>
        <ChevronRight />
        <b>Plan</b>
        {done} of {steps.length}
        <Progress size="1" value={done} max={steps.length} aria-hidden />
      </summary>
      <ol tabIndex={0}>
        {steps.map(({ text, status }, index) => (
          <li key={index} data-status={status}>
            {MARKS[status]}
            <span>{text}</span>
          </li>
        ))}
      </ol>
    </details>
  )
}
