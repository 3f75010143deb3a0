import { RadioGroup, Text } from '@radix-ui/themes'
import { useState } from 'react'
import type { DocumentSummary } from '../../../src-main/contract/ipc/forms.ts'
import { call } from '../../ipc/client.ts'
import { ActionDialog } from '../../ui/ActionDialog.tsx'
import { baseName, formatCount } from '../../ui/format.ts'
import { correctionsIn, idsOf } from '../actions.ts'
import { saveAll } from '../editor/drafts.ts'
import { useView } from '../store.ts'
import { TemplateSelect } from '../TemplateSelect.tsx'
import styles from './Dialogs.module.css'
import { closeDialog, closing } from './store.ts'

interface ReadAgainProps {
  document: DocumentSummary
  others: DocumentSummary[]
  template?: string
  justSaved?: boolean
}

export function ReadAgainDialog({ document, others, justSaved, ...given }: ReadAgainProps) {
  const [template, setTemplate] = useState(given.template)
  const [scope, setScope] = useState('one')
  const chosen = justSaved ? others : scope === 'one' ? [document] : [document, ...others]
  const corrections = correctionsIn(chosen)
  async function run() {
    await saveAll()
    await call('forms.readAgain', { ids: idsOf(chosen), template })
    if (template && chosen.some((other) => other !== document))
      useView.setState({ showsTable: true, tableOf: template })
    closeDialog()
  }
  return (
    <ActionDialog
      {...closing}
      title={justSaved ? `Read the other forms with “${template}”?` : 'Read again'}
      description={
        template
          ? "Each copy gets the template's fields in place of its own. A different form stays as it is."
          : 'The fields are found afresh, in place of the present ones.'
      }
      closeLabel={justSaved ? 'Not now' : undefined}
      action={{ label: `Read ${formatCount(chosen.length, 'form')}`, run }}
    >
      {!justSaved && (
        <label className={styles.labelled}>
          Template
          <TemplateSelect label="Template" size="2" value={template} onChange={setTemplate} />
        </label>
      )}
      {!justSaved && others.length > 0 && (
        <RadioGroup.Root aria-label="Which forms" value={scope} onValueChange={setScope}>
          <RadioGroup.Item value="one">Only {baseName(document.path)}</RadioGroup.Item>
          <RadioGroup.Item value="all">All {others.length + 1} forms</RadioGroup.Item>
        </RadioGroup.Root>
      )}
      <Text as="p" className={styles.note}>
        {corrections > 0 &&
          `${formatCount(corrections, 'value')} that you checked or corrected will be carried over, and any that finds no field will be listed. `}
        Each form keeps its present reading too, and its ⋯ menu switches back to it.
      </Text>
    </ActionDialog>
  )
}
