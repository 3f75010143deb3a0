import { Text, TextField } from '@radix-ui/themes'
import { useState } from 'react'
import { useQuery } from '@tanstack/react-query'
import type { DocumentSummary } from '../../../src-main/contract/ipc/forms.ts'
import { call } from '../../ipc/client.ts'
import { refresh } from '../../ipc/queries.ts'
import { useAction } from '../../ipc/use-action.ts'
import { ActionDialog } from '../../ui/ActionDialog.tsx'
import { ProblemNote } from '../../ui/ProblemNote.tsx'
import { RemoveButton } from '../../ui/RemoveButton.tsx'
import { QuietButton } from '../../ui/buttons.tsx'
import { formatCount } from '../../ui/format.ts'
import { templatesQuery } from '../actions.ts'
import { saveAll } from '../editor/drafts.ts'
import { closeDialog, closeProps, openDialog } from '../store.ts'
import styles from './Dialogs.module.css'

/** Names that differ only in case or punctuation share one file. */
const slugOf = (name: string) =>
  name
    .toLowerCase()
    .match(/[\p{L}\p{M}\p{N}_]+/gu)
    ?.join()

export function SaveTemplateDialog({ document, hasOthers }: { document: DocumentSummary; hasOthers: boolean }) {
  const { id, fieldCount, wording } = document
  const [typed, setTyped] = useState(document.template ?? '')
  const name = typed.trim()
  const replaced = useQuery(templatesQuery).data?.items?.find((template) => slugOf(template.name) === slugOf(name))
  async function run() {
    await saveAll()
    await call('formTemplates.save', { id, name })
    await refresh(templatesQuery)
    if (hasOthers) openDialog({ kind: 'read-again', id, template: name, justSaved: true, wording })
    else closeDialog()
  }
  return (
    <ActionDialog
      {...closeProps}
      title="Save as a template"
      description={`Other copies of this form can then be read with the same ${formatCount(fieldCount, 'field')}, and make one table. The template keeps the names, types and boxes, and none of the values.`}
      action={{ label: replaced ? 'Replace' : 'Save', disabled: !name, run }}
    >
      <label className={styles.labelled}>
        Template name
        <TextField.Root
          value={typed}
          maxLength={60}
          placeholder="Such as Purchase order"
          onChange={(event) => setTyped(event.target.value)}
        />
      </label>
      {replaced && <Text color="gray">This replaces “{replaced.name}”, which goes to the workspace's trash.</Text>}
    </ActionDialog>
  )
}

export function TemplatesDialog() {
  const { data: { items: templates, unreadable = [] } = {}, error } = useQuery(templatesQuery)
  return (
    <ActionDialog
      {...closeProps}
      title="Templates"
      description="A template gives every copy of a form the same fields."
    >
      <ProblemNote problem={error} />
      {unreadable.map(({ id, problem }) => (
        <ProblemNote key={id} title={`“${id}” cannot be used`} problem={problem} />
      ))}
      <ul className={styles.card}>
        {templates?.map((template) => (
          <TemplateRow key={template.name} {...template} />
        ))}
        {templates?.length === 0 && unreadable.length === 0 && (
          <li>
            <Text color="gray">None yet. Correct one copy of a form, then choose Template ▸ Save as a template.</Text>
          </li>
        )}
      </ul>
    </ActionDialog>
  )
}

function TemplateRow({ name, source, fieldCount }: { name: string; source: string; fieldCount: number }) {
  const remove = useAction(() => call('formTemplates.remove', { name }).then(() => refresh(templatesQuery)))
  return (
    <li>
      <div className={styles.grow}>
        <Text as="div" weight="medium">
          {name}
        </Text>
        <Text size="1" color="gray">
          {formatCount(fieldCount, 'field')}, from {source}
        </Text>
        <ProblemNote problem={remove.error} />
      </div>
      <QuietButton size="1" onClick={() => openDialog({ kind: 'columns', template: name })}>
        Columns…
      </QuietButton>
      <RemoveButton
        size="1"
        question={`Remove the template “${name}”?`}
        consequence="It goes to the workspace's trash. Forms that were read with it keep their fields."
        onConfirm={remove.start}
      />
    </li>
  )
}
