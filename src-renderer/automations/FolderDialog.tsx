import { Flex } from '@radix-ui/themes'
import { useState } from 'react'
import type { Watch } from '../../src-main/contract/automations.ts'
import { TemplateSelect } from '../forms/TemplateSelect.tsx'
import { call } from '../ipc/client.ts'
import { ActionDialog } from '../ui/ActionDialog.tsx'
import { Field } from '../ui/Field.tsx'
import { FolderChoice } from './controls.tsx'
import { closing, finish } from './store.ts'

export function FolderDialog({ watch }: { watch?: Watch }) {
  const [folder, setFolder] = useState(watch?.folder)
  const [template, setTemplate] = useState(watch?.template)
  const help =
    watch && template !== watch.template
      ? 'The table starts afresh, and the old one goes to the workspace’s trash.'
      : 'To make one, correct a copy of the form under Forms, then choose Template ▸ Save as a template.'

  async function run() {
    if (folder && template) await finish(await call('automations.saveFolder', { id: watch?.id, folder, template }))
  }

  return (
    <ActionDialog
      {...closing}
      title={watch ? 'Edit the watched folder' : 'Watch a folder'}
      description="Each scan in it, now and later, becomes a row of one table. The files stay as they are."
      width="560px"
      action={{ label: 'Save', disabled: !folder || !template, run }}
    >
      <div>
        <Field label="Folder">
          <FolderChoice folder={folder} fallback="Where your scanner saves" onChange={setFolder} />
        </Field>
        <Field label="Template" help={help}>
          <Flex>
            <TemplateSelect label="Template" size="2" value={template} onChange={setTemplate} />
          </Flex>
        </Field>
      </div>
    </ActionDialog>
  )
}
