import { Flex, RadioCards, Text, TextField } from '@radix-ui/themes'
import { useState } from 'react'
import type { ToolTemplate } from '../../src-main/contract/ipc/tools.ts'
import { call } from '../ipc/client.ts'
import { ActionDialog, type CloseProps } from '../ui/ActionDialog.tsx'
import { showAdded } from './store.ts'

const templates: Record<ToolTemplate, { title: string; detail: string }> = {
  'debian-package': { title: 'A Linux program', detail: 'Installed with apt. The example is SQLite.' },
  'python-package': { title: 'A Python package', detail: 'Installed with pip. The example reads Excel files.' },
  script: { title: 'A script of your own', detail: 'Copied into the sandbox. The example counts words.' },
  blank: { title: 'Blank', detail: 'Only a name, and instructions for the model.' },
}

export function NewToolDialog(closeProps: CloseProps) {
  const [name, setName] = useState('')
  const [template, setTemplate] = useState<ToolTemplate>('debian-package')
  async function run() {
    await showAdded(await call('tools.create', { template, name }))
    closeProps.onClose()
  }

  return (
    <ActionDialog
      {...closeProps}
      title="New tool"
      description="A tool installs a program in the sandbox, and tells the model how to use it."
      width="520px"
      action={{ label: 'Create', disabled: !name.trim(), run }}
    >
      <label>
        <Text as="div" weight="medium" mb="1">
          Name
        </Text>
        <TextField.Root value={name} placeholder="spreadsheets" onChange={({ target }) => setName(target.value)} />
      </label>
      <RadioCards.Root
        aria-label="Template"
        size="1"
        columns="2"
        gap="2"
        value={template}
        onValueChange={(value) => setTemplate(value as ToolTemplate)}
      >
        {Object.entries(templates).map(([value, { title, detail }]) => (
          <RadioCards.Item key={value} value={value}>
            <Flex direction="column" width="100%">
              <Text weight="medium">{title}</Text>
              <Text size="1" color="gray">
                {detail}
              </Text>
            </Flex>
          </RadioCards.Item>
        ))}
      </RadioCards.Root>
    </ActionDialog>
  )
}
