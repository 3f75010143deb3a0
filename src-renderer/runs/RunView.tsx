import { Flex } from '@radix-ui/themes'
import { ArrowLeft, CircleStop, Play, RotateCw } from 'lucide-react'
import { useEffect, useRef, useState } from 'react'
import type { Conversation } from '../../src-main/contract/run-history.ts'
import { isGoing } from '../../src-main/contract/run-state.ts'
import { isResumable, shortfallOf } from '../../src-main/contract/run-summary.ts'
import { useMenuCommand } from '../app/menu.ts'
import { call } from '../ipc/client.ts'
import { useSharedAction } from '../ipc/use-action.ts'
import { QuietButton } from '../ui/buttons.tsx'
import { DetailPane } from '../ui/Pane.tsx'
import { ProblemNote } from '../ui/ProblemNote.tsx'
import type { TerminalHandle } from '../ui/Terminal.tsx'
import { RunMenu } from './history/RunMenu.tsx'
import { Outcome } from './Outcome.tsx'
import { RunFacts } from './RunFacts.tsx'
import { StatusBadge } from './RunStatus.tsx'
import { RunTabs } from './RunTabs.tsx'
import styles from './RunView.module.css'
import { Approval } from './steps/Approval.tsx'
import { MessageBox } from './steps/MessageBox.tsx'
import { Plan } from './steps/Plan.tsx'
import { Question } from './steps/Question.tsx'
import { Steps } from './steps/Steps.tsx'
import { selectBatch, selectRun } from './store.ts'
import { useTurns } from './use-turns.ts'

export function RunView({ conversation }: { conversation: Conversation }) {
  const { runIds, lastId: runId, task } = conversation
  const terminal = useRef<TerminalHandle>(null)
  const { turns, elsewhere, problem } = useTurns(runIds, terminal)
  const last = turns.at(-1)
  const status = last?.run.status ?? conversation.status
  const going = isGoing(status)
  const [stoppingId, setStoppingId] = useState<string>()
  const [enlarged, setEnlarged] = useState(false)
  const waiting = last?.run.waitingSince !== undefined
  const batchId = last?.run.setup?.request.batch
  const action = useSharedAction<string | undefined>()

  useEffect(() => {
    void call('runs.viewing', { runId })
    return () => void call('runs.viewing', {})
  }, [runId])

  function stop() {
    if (!going || elsewhere) return
    setStoppingId(runId)
    void call('runs.stop', { runId })
  }
  useMenuCommand('stop', stop)
  const runAgain = () =>
    action.start(async () => void selectRun((await call('runs.again', { runId: runIds[0] ?? runId })).runId))
  const resume = () => action.start(async () => void (await call('runs.resume', { runId })))
  const exportAs = (format: 'markdown' | 'json') => action.start(() => call('runs.export', { runId, format }))

  const actions = (
    <Flex align="center" gap="2" flexShrink="0">
      <StatusBadge
        status={status}
        shortfall={last ? shortfallOf(last.run) : conversation.shortfall}
        waiting={waiting}
      />
      {batchId && (
        <QuietButton size="1" onClick={() => selectBatch(batchId)}>
          <ArrowLeft /> Back to batch
        </QuietButton>
      )}
      {going && !elsewhere && (
        <QuietButton size="1" loading={stoppingId === runId} onClick={stop}>
          <CircleStop /> Stop
        </QuietButton>
      )}
      {last && !batchId && last.run.readyAt !== undefined && isResumable(last.run) && (
        <QuietButton size="1" onClick={resume}>
          <Play /> Resume
        </QuietButton>
      )}
      {!going && (
        <QuietButton size="1" onClick={runAgain}>
          <RotateCw /> Run again
        </QuietButton>
      )}
      <RunMenu conversation={conversation} going={going} setup={turns[0]?.run.setup} onExport={exportAs} />
    </Flex>
  )
  return (
    <DetailPane title={task} actions={actions}>
      {last && <RunFacts run={last.run} />}
      <Outcome
        lines={action.data ? [`Saved as ${action.data}`] : undefined}
        error={action.error}
        onDismiss={action.reset}
      />
      {problem && (
        <div className={styles.outcome}>
          <ProblemNote title="This run cannot be read" problem={problem} />
        </div>
      )}
      <div className={styles.panes} data-enlarged={enlarged && !waiting}>
        <div className={styles.story}>
          {last?.run.plan && <Plan steps={last.run.plan} isGoing={going} />}
          <Steps turns={turns} />
          {going && elsewhere && (
            <p className={styles.elsewhere}>This run was started outside the app. Stop it or answer it there.</p>
          )}
          {last && going && !elsewhere && <Approval turn={last} />}
          {last && going && !elsewhere && <Question turn={last} />}
          {last && !(going && elsewhere) && <MessageBox key={last.id} turn={last} pending={conversation.pending} />}
        </div>
        <RunTabs
          conversation={conversation}
          turns={turns}
          terminal={terminal}
          enlarged={enlarged}
          onEnlarge={setEnlarged}
        />
      </div>
    </DetailPane>
  )
}
