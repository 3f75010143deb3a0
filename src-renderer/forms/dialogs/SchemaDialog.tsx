import { Checkbox, Text, TextField } from '@radix-ui/themes'
import { useQuery } from '@tanstack/react-query'
import { useState } from 'react'
import { jsonSchemaOf, type PropertySchema } from '../../../src-main/forms/common/form-schema.ts'
import type { FormResult } from '../../../src-main/contract/forms.ts'
import type { DocumentSummary } from '../../../src-main/contract/ipc/forms.ts'
import { ipcQuery } from '../../ipc/queries.ts'
import { ActionDialog } from '../../ui/ActionDialog.tsx'
import { ProblemNote } from '../../ui/ProblemNote.tsx'
import { exportForms } from '../actions.ts'
import { closeDialog, closeProps } from '../store.ts'
import styles from './Dialogs.module.css'

const schemaOf = ({ result }: { result: FormResult }) => jsonSchemaOf(result)

export function SchemaDialog({ document }: { document: DocumentSummary }) {
  const { id } = document
  const { data: schema, error } = useQuery({ ...ipcQuery('forms.open', { id }), select: schemaOf })
  function run() {
    closeDialog()
    exportForms([document], 'schema')
  }
  return (
    <ActionDialog
      {...closeProps}
      title="JSON Schema"
      width="900px"
      description="It describes this form's fields, without their values, for building a digital form. Try that form here: nothing that you type is kept."
      action={{ label: 'Export…', disabled: !schema, run }}
    >
      <ProblemNote problem={error} />
      <div className={styles.schema}>
        <section aria-label="Preview of the form">
          <h3>{schema?.title}</h3>
          {Object.entries(schema?.properties ?? {}).map(([name, property]) => (
            <Control key={name} {...property} />
          ))}
        </section>
        <pre tabIndex={0} role="region" aria-label="Schema">
          {JSON.stringify(schema, null, 2)}
        </pre>
      </div>
    </ActionDialog>
  )
}

/** Drawn from the schema alone, so that it shows what another program would make of it. */
function Control({ title, type, format, pattern, maxLength, description }: PropertySchema) {
  const [text, setText] = useState('')
  if (type === 'boolean') {
    return (
      <label className={styles.tick}>
        <Checkbox form="none" /> {title}
      </label>
    )
  }
  const isRefused = pattern !== undefined && !new RegExp(pattern).test(text)
  return (
    <label className={styles.labelled}>
      {title}
      {/* It belongs to no form, so that what is tried here cannot start or block the export. */}
      <TextField.Root
        form="none"
        type={format ?? 'text'}
        maxLength={maxLength}
        placeholder={description}
        aria-invalid={isRefused}
        value={text}
        onChange={(event) => setText(event.target.value)}
      />
      {isRefused && <Text color="red">This field takes a number.</Text>}
    </label>
  )
}
