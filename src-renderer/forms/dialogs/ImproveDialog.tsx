import { Text } from '@radix-ui/themes'
import { queryOptions, useQuery } from '@tanstack/react-query'
import { Cloud, Laptop } from 'lucide-react'
import { useEffect, useRef, useState } from 'react'
import type { WhatIsSent } from '../../../src-main/contract/forms.ts'
import type { DocumentSummary } from '../../../src-main/contract/ipc/forms.ts'
import { call } from '../../ipc/client.ts'
import { debounce } from '../../ipc/queries.ts'
import { ModelPicker } from '../../models/ModelPicker.tsx'
import { readinessQuery } from '../../models/store.ts'
import { ActionDialog } from '../../ui/ActionDialog.tsx'
import { baseName, formatCount } from '../../ui/format.ts'
import { ProblemNote } from '../../ui/ProblemNote.tsx'
import { openDraft, saveAll } from '../editor/drafts.ts'
import { takeImproved } from '../editor/edits.ts'
import { closeDialog, closeProps, useNotice } from '../store.ts'
import styles from './Dialogs.module.css'

const TYPING_PAUSE_MS = 250

export function ImproveDialog({ document }: { document: DocumentSummary }) {
  const [typed, setTyped] = useState<string>()
  const [isAsking, setAsking] = useState(false)
  const defaultModel = useQuery(readinessQuery).data?.model
  const model = typed?.trim() || defaultModel
  const { data: sent, error } = useQuery(whatIsSentQuery(model))

  const isOpen = useRef(true)
  useEffect(() => {
    isOpen.current = true
    return () => {
      isOpen.current = false
      void call('formModel.cancel')
    }
  }, [])

  async function run() {
    if (!model) return
    const [draft] = await Promise.all([openDraft(document), saveAll()])
    setAsking(true)
    const improved = await call('formModel.improve', { id: document.id, model }).finally(() => setAsking(false))
    if (!isOpen.current) return
    const changed = takeImproved(draft, improved)
    const done =
      changed > 0
        ? `The model changed ${formatCount(changed, 'field')}. Undo takes that back.`
        : 'The model changed nothing.'
    // When it failed, the warning above the page says so.
    if (changed > 0 || !improved.warnings?.length) useNotice.setState({ notice: { done } })
    closeDialog()
  }

  return (
    <ActionDialog
      {...closeProps}
      title="Improve with a model"
      width="540px"
      description="A model can tidy names and types, and read doubtful values such as handwriting. Its values are marked, and yours are left alone."
      action={{ label: 'Send and improve', disabled: !sent, run }}
    >
      <fieldset className={styles.bare} disabled={isAsking}>
        <ModelPicker value={typed} onChange={setTyped} />
      </fieldset>
      <ProblemNote problem={error} />
      {sent && <Disclosure name={baseName(document.path)} {...sent} />}
      {!sent && !error && (
        <Text as="p" className={styles.note}>
          {model
            ? 'Checking where this model runs…'
            : 'Choose a model, and you will see what would be sent and where. Nothing is sent until you agree.'}
        </Text>
      )}
      <Text color="gray" role="status" hidden={!isAsking}>
        {isAsking && 'Waiting for the model…'}
      </Text>
    </ActionDialog>
  )
}

function Disclosure({ name, endpoint, isLocal, sendsPictures }: WhatIsSent & { name: string }) {
  return (
    <section className={styles.disclosure} data-remote={!isLocal || undefined} aria-label="What will be sent">
      {isLocal ? <Laptop /> : <Cloud />}
      <strong>{isLocal ? 'This goes to a program on your computer' : 'This will leave your computer'}</strong>
      <dl>
        <dt>What</dt>
        <dd>
          The names, labels and values read from {name}
          {sendsPictures
            ? ', and a picture of each page that has fields.'
            : '. No pictures, so it cannot check values.'}
        </dd>
        <dt>Where</dt>
        <dd>{endpoint}</dd>
      </dl>
    </section>
  )
}

/** Nothing until the answer is about this very model. */
function whatIsSentQuery(model = '') {
  return queryOptions({
    queryKey: ['formModel.whatIsSent', model],
    queryFn: ({ signal }) => debounce(TYPING_PAUSE_MS, signal).then(() => call('formModel.whatIsSent', { model })),
    enabled: model !== '',
  })
}
