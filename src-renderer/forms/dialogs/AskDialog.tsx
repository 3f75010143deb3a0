import { Checkbox, Flex, TextField } from '@radix-ui/themes'
import { useState } from 'react'
import type { DocumentSummary } from '../../../src-main/contract/ipc/forms.ts'
import { parseAsked, PRESETS } from '../../../src-main/forms/common/asking.ts'
import { call } from '../../ipc/client.ts'
import { ActionDialog } from '../../ui/ActionDialog.tsx'
import { QuietButton } from '../../ui/buttons.tsx'
import { formatCount } from '../../ui/format.ts'
import { idsOf } from '../actions.ts'
import { saveAll } from '../editor/drafts.ts'
import { closeDialog, closeProps, useView, useWay } from '../store.ts'
import styles from './Dialogs.module.css'

const PRESET_TITLES = { invoice: 'Invoice with line items', receipt: 'Receipt' }

export function AskDialog({ documents }: { documents: DocumentSummary[] }) {
  const [typed, setTyped] = useState(() => useWay.getState().way.asked?.join(', ') ?? '')
  const [readsAgain, setReadsAgain] = useState(true)
  const others = documents.filter(({ template }) => !template)
  async function run() {
    const asked = parseAsked(typed)
    useWay.setState({ way: { asked } })
    if (readsAgain && others.length > 0) {
      await saveAll()
      await call('forms.readAgain', { ids: idsOf(others), asked })
      useView.setState({ pane: 'table', tableOf: asked.join(', '), sheet: undefined })
    }
    closeDialog()
  }
  return (
    <ActionDialog
      {...closeProps}
      title="Ask for fields"
      description="Every file that you add then gives exactly these columns, whatever its layout or language."
      action={{ label: 'Use these fields', disabled: !typed.trim(), run }}
    >
      <label className={styles.labelled}>
        Fields, with commas between
        <TextField.Root
          value={typed}
          placeholder="Invoice number, Date, Total"
          onChange={(event) => setTyped(event.target.value)}
        />
      </label>
      <Flex gap="2">
        {Object.entries(PRESET_TITLES).map(([preset, title]) => (
          <QuietButton key={preset} size="1" onClick={() => setTyped(PRESETS.get(preset) ?? '')}>
            {title}
          </QuietButton>
        ))}
      </Flex>
      {others.length > 0 && (
        <label className={styles.tick}>
          <Checkbox checked={readsAgain} onCheckedChange={(checked) => setReadsAgain(checked === true)} />
          Also read {formatCount(others.length, 'form')} with no template again
        </label>
      )}
    </ActionDialog>
  )
}
