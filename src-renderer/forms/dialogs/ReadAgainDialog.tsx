import { Checkbox, RadioGroup, Text } from '@radix-ui/themes'
import { useState } from 'react'
import type { DocumentSummary } from '../../../src-main/contract/ipc/forms.ts'
import { call } from '../../ipc/client.ts'
import { ActionDialog } from '../../ui/ActionDialog.tsx'
import { formatCount } from '../../ui/format.ts'
import { NO_TEMPLATE, TemplateSelect } from '../TemplateSelect.tsx'
import { correctionsIn, idsOf, titleOfDocument } from '../actions.ts'
import { saveAll } from '../editor/drafts.ts'
import { closeDialog, closeProps, useView } from '../store.ts'
import styles from './Dialogs.module.css'

interface ReadAgainProps {
  document: DocumentSummary
  others: DocumentSummary[]
  template?: string
  justSaved?: boolean
}

export function ReadAgainDialog({ document, others, justSaved, ...given }: ReadAgainProps) {
  const [template, setTemplate] = useState(given.template)
  const [anyway, setAnyway] = useState(false)
  const [scope, setScope] = useState('one')
  const chosen = justSaved ? others : scope === 'one' ? [document] : [document, ...others]
  const corrections = correctionsIn(chosen)
  async function run() {
    await saveAll()
    await call('forms.readAgain', { ids: idsOf(chosen), template, anyway: anyway && chosen.length === 1 })
    if (template && chosen.some((other) => other !== document)) useView.setState({ pane: 'table', tableOf: template })
    closeDialog()
  }
  return (
    <ActionDialog
      {...closeProps}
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
          <TemplateSelect
            label="Template"
            size="2"
            value={template ?? NO_TEMPLATE}
            others={[[NO_TEMPLATE, 'No template']]}
            onChange={(name) => setTemplate(name === NO_TEMPLATE ? undefined : name)}
          />
        </label>
      )}
      {!justSaved && template && chosen.length === 1 && (
        <label className={styles.tick}>
          <Checkbox checked={anyway} onCheckedChange={(checked) => setAnyway(checked === true)} />
          Use it even if it does not fit
        </label>
      )}
      {!justSaved && others.length > 0 && (
        <RadioGroup.Root aria-label="Which forms" value={scope} onValueChange={setScope}>
          <RadioGroup.Item value="one">Only {titleOfDocument(document)}</RadioGroup.Item>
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
