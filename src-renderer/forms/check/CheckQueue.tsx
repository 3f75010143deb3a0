import { Box } from '@radix-ui/themes'
import { useQuery } from '@tanstack/react-query'
import { CircleCheck } from 'lucide-react'
import { useState, type KeyboardEvent } from 'react'
import { useStore } from 'zustand'
import type { DocumentSummary } from '../../../src-main/contract/ipc/forms.ts'
import { EmptyState } from '../../ui/EmptyState.tsx'
import { formatCount } from '../../ui/format.ts'
import { DetailPane } from '../../ui/Pane.tsx'
import { ProblemNote } from '../../ui/ProblemNote.tsx'
import { isRead, titleOfDocument, toCheckIn } from '../actions.ts'
import { openDraft, undo, type Draft } from '../editor/drafts.ts'
import styles from './CheckQueue.module.css'
import { doubtsIn, type Doubt } from './doubts.ts'
import { DoubtCard } from './DoubtCard.tsx'

/** A value that the user has gone past. */
interface Step {
  draft: Draft
  key: number
  wasSkipped: boolean
  /** Nothing else was left in its document. */
  wasLast: boolean
}

/** The doubtful values of all documents, one at a time. */
export function CheckQueue({ documents }: { documents: DocumentSummary[] }) {
  const [steps, setSteps] = useState<Step[]>([])
  const [returnedTo, setReturnedTo] = useState<string>()
  const finished = new Set(steps.flatMap(({ draft, wasLast }) => (wasLast ? draft.getState().id : [])))
  const open = documents.filter(
    (one) => isRead(one) && !finished.has(one.id) && (toCheckIn(one) > 0 || one.id === returnedTo),
  )
  // It stays with a document until that is done, whatever arrives meanwhile.
  const current = steps.at(-1)?.draft.getState().id
  const document = open.find(({ id }) => id === returnedTo) ?? open.find(({ id }) => id === current) ?? open[0]
  const { data: draft, error } = useQuery({
    queryKey: ['form-draft', document?.id, document?.revision],
    queryFn: document && (() => openDraft(document)),
    enabled: document !== undefined,
    structuralSharing: false,
  })

  function onKeyDown(event: KeyboardEvent) {
    const last = steps.at(-1)
    const isUnedited = !(event.target as HTMLElement).dataset.edited
    if (!last || !isUnedited || !(event.ctrlKey || event.metaKey) || event.key.toLowerCase() !== 'z') return
    event.preventDefault()
    if (!last.wasSkipped) undo(last.draft)
    setSteps(steps.slice(0, -1))
    setReturnedTo(last.draft.getState().id)
  }

  const later = open.reduce((sum, one) => sum + (one === document ? 0 : toCheckIn(one)), 0)
  const still = documents.filter(isRead).reduce((sum, one) => sum + toCheckIn(one), 0)
  return (
    <DetailPane title="Check values">
      <div className={styles.queue} onKeyDown={onKeyDown}>
        {error && (
          <Box p="5">
            <ProblemNote title="This form cannot be opened" problem={error} />
          </Box>
        )}
        {document && draft && (
          <Current
            document={document}
            draft={draft}
            later={later}
            steps={steps}
            onStep={(step) => setSteps([...steps, step])}
          />
        )}
        {!document && (
          <div className={styles.queue} tabIndex={-1} ref={(element) => void (steps.length > 0 && element?.focus())}>
            <EmptyState
              icon={<CircleCheck />}
              title={still > 0 ? 'You have been through them all' : 'Nothing is left to check'}
              advice={
                still > 0
                  ? `${formatCount(still, 'value')} that you skipped, or that break a rule, will come up again next time.`
                  : 'Export them from the table of results.'
              }
            />
          </div>
        )}
      </div>
    </DetailPane>
  )
}

interface CurrentProps {
  document: DocumentSummary
  draft: Draft
  /** How many values the other documents have. */
  later: number
  steps: Step[]
  onStep: (step: Step) => void
}

function Current({ document, draft, later, steps, onStep }: CurrentProps) {
  const state = useStore(draft)
  const passed = new Set(steps.map(({ key }) => key))
  const left = () => doubtsIn(draft).filter(({ key }) => !passed.has(key))
  const [doubt, ...rest] = left()
  if (!doubt) return null
  function goOn({ key }: Doubt, wasSkipped: boolean) {
    onStep({ draft, key, wasSkipped, wasLast: left().every((other) => other.key === key) })
  }
  return (
    <>
      <ProblemNote problem={state.saveProblem} />
      <DoubtCard
        key={doubt.key}
        draft={draft}
        doubt={doubt}
        title={titleOfDocument(document)}
        left={1 + rest.length + later}
        onDone={goOn}
      />
    </>
  )
}
