import { Button } from '@radix-ui/themes'
import { Square, SquareTerminal } from 'lucide-react'
import { useRef } from 'react'
import { isGoing, type RunSummary } from '../../src-main/contract/run-state.ts'
import { call } from '../ipc/client.ts'
import { useAction } from '../ipc/use-action.ts'
import { DetailPane } from '../ui/Pane.tsx'
import { ProblemNote } from '../ui/ProblemNote.tsx'
import { Terminal, type TerminalHandle } from '../ui/Terminal.tsx'
import { RunEnding } from './RunEnding.tsx'
import { RunFacts } from './RunFacts.tsx'
import { StatusBadge } from './RunStatus.tsx'
import styles from './RunView.module.css'
import { Steps } from './Steps.tsx'
import { useFollowEnd } from './use-follow-end.ts'
import { useRun } from './use-run.ts'

export function RunView({ summary }: { summary: RunSummary }) {
  const terminal = useRef<TerminalHandle>(null)
  const story = useRef<HTMLElement>(null)
  const { run, problem } = useRun(summary.id, terminal)
  const stop = useAction(() => call('runs.stop', { runId: summary.id }))
  const { status } = run ?? summary
  useFollowEnd(story, run)

  const actions = (
    <>
      <StatusBadge status={status} />
      {isGoing(status) && (
        <Button size="1" variant="surface" color="gray" highContrast loading={stop.pending} onClick={stop.start}>
          <Square /> Stop
        </Button>
      )}
    </>
  )
  return (
    <DetailPane title={summary.task} actions={actions}>
      {run && <RunFacts run={run} />}
      <div className={styles.panes}>
        <section ref={story} className={styles.story} aria-label="Steps" tabIndex={0}>
          <p className={styles.task}>{summary.task}</p>
          {run && <Steps steps={run.steps} />}
          {run && <RunEnding run={run} />}
          <ProblemNote problem={problem ?? stop.problem} />
        </section>
        <section className={styles.terminal} aria-label="Terminal">
          <h3>
            <SquareTerminal /> Terminal
          </h3>
          <Terminal ref={terminal} />
        </section>
      </div>
    </DetailPane>
  )
}
