import { Text } from '@radix-ui/themes'
import { TriangleAlert, X } from 'lucide-react'
import { useState } from 'react'
import { useStore } from 'zustand'
import type { Problem } from '../../../src-main/contract/errors.ts'
import type { Field } from '../../../src-main/contract/forms.ts'
import type { DocumentSummary } from '../../../src-main/contract/ipc/forms.ts'
import { call } from '../../ipc/client.ts'
import { GhostIconButton, QuietButton } from '../../ui/buttons.tsx'
import { formatCount } from '../../ui/format.ts'
import { restoreEarlierReading } from '../actions.ts'
import { runOrShowError } from '../store.ts'
import { saveSoon, type Draft } from './drafts.ts'
import styles from './Editor.module.css'
import { titleOf } from './edits.ts'

const sentence = ({ message, hint = '' }: Problem) => `${message} ${hint}`
const quoted = ({ name, value }: Field) =>
  `${titleOf(name)}: ${typeof value === 'string' ? `“${value}”` : value ? 'ticked' : 'not ticked'}`

/** What the user should know about this reading as a whole. */
export function Warnings({ document, draft }: { document: DocumentSummary; draft: Draft }) {
  const saveProblem = useStore(draft, (state) => state.saveProblem)
  const warnings = useStore(draft, (state) => state.warnings)
  const leftOver = useStore(draft, (state) => state.leftOver)
  // A warning that is hidden still counts, since what it tells of is still so.
  const [hidden, setHidden] = useState<string[]>()
  const dismiss = () => runOrShowError('It was not dismissed', () => call('forms.dismissProblem', { id: document.id }))
  return (
    <div className={styles.remarks}>
      {saveProblem && <Warning text={sentence(saveProblem)} action="Save again" onAction={() => saveSoon(draft)} />}
      {document.problem && <Warning text={sentence(document.problem)} action="Dismiss" onAction={dismiss} />}
      {leftOver.length > 0 && (
        <Warning
          text={`This reading has no place for ${formatCount(leftOver.length, 'correction')} that you made. ${leftOver.map(quoted).join('; ')}.`}
          action="Previous reading"
          onAction={() => restoreEarlierReading(document)}
          onHide={() => draft.setState({ leftOver: [] })}
        />
      )}
      {document.blankPages && document.blankPages.length > 0 && (
        <Text as="p" size="1" color="gray" mx="4" my="1">
          Blank in its file, and passed over: {document.blankPages.length > 1 ? 'pages' : 'page'}{' '}
          {document.blankPages.join(', ')}.
        </Text>
      )}
      {warnings.length > 0 && warnings !== hidden && (
        <Warning text={warnings.join(' ')} action="Hide" onAction={() => setHidden(warnings)} />
      )}
    </div>
  )
}

interface WarningProps {
  text: string
  action: string
  onAction: () => void
  onHide?: () => void
}

function Warning({ text, action, onAction, onHide }: WarningProps) {
  return (
    <div className={styles.remark}>
      <TriangleAlert />
      <span role="alert">{text}</span>
      <QuietButton size="1" onClick={onAction}>
        {action}
      </QuietButton>
      {onHide && (
        <GhostIconButton label="Hide for now" onClick={onHide}>
          <X />
        </GhostIconButton>
      )}
    </div>
  )
}
