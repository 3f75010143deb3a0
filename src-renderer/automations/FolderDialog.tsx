import { Flex, TextArea } from '@radix-ui/themes'
import { useState } from 'react'
import { useQuery } from '@tanstack/react-query'
import type { Watch } from '../../src-main/contract/automations.ts'
import { AUTO_TEMPLATE } from '../../src-main/contract/forms.ts'
import { nameOf } from '../bots/wording.ts'
import { ANY_TEMPLATE_TITLE, TemplateSelect } from '../forms/TemplateSelect.tsx'
import { call } from '../ipc/client.ts'
import { ActionDialog } from '../ui/ActionDialog.tsx'
import { Field } from '../ui/Field.tsx'
import { Picker } from '../ui/Picker.tsx'
import { botsQuery } from '../workspace/queries.ts'
import { FolderChoice } from './controls.tsx'
import { closeProps, finishDialog } from './store.ts'

/** No bot's id is a space. */
const NO_BOT = ' '

export function FolderDialog({ watch }: { watch?: Watch }) {
  const [folder, setFolder] = useState(watch?.folder)
  const [template, setTemplate] = useState(watch?.template ?? AUTO_TEMPLATE)
  const bots = useQuery(botsQuery).data?.items ?? []
  const [botName, setBotName] = useState(watch?.bot?.name ?? NO_BOT)
  const [task, setTask] = useState(watch?.bot?.task ?? '')
  const bot = botName === NO_BOT ? undefined : { name: botName, task }
  const help =
    watch && template !== watch.template
      ? 'Every scan is read afresh. What was read before stays under Forms.'
      : 'To make one, correct a copy of the form under Forms, then choose Template ▸ Save as a template.'

  async function run() {
    if (folder) await finishDialog(await call('automations.saveFolder', { id: watch?.id, folder, template, bot }))
  }

  return (
    <ActionDialog
      {...closeProps}
      title={watch ? 'Edit the watched folder' : 'Watch a folder'}
      description="Each scan in it, now and later, is read and can be checked under Forms. The files stay as they are."
      width="560px"
      action={{ label: 'Save', disabled: !folder || (bot && !task.trim()), run }}
    >
      <div>
        <Field label="Folder">
          <FolderChoice folder={folder} fallback="Where your scanner saves" onChange={setFolder} />
        </Field>
        <Field label="Template" help={help}>
          <Flex>
            <TemplateSelect
              label="Template"
              size="2"
              value={template}
              others={[[AUTO_TEMPLATE, ANY_TEMPLATE_TITLE]]}
              onChange={setTemplate}
            />
          </Flex>
        </Field>
        <Field label="Bot" help="It is started for each new file, sees only that file, and cannot change it.">
          <Flex>
            <Picker
              aria-label="Bot"
              value={botName}
              options={new Map([[NO_BOT, 'None'], ...bots.map((one) => [one.id, nameOf(one)] as const)])}
              onChange={setBotName}
            />
          </Flex>
        </Field>
        {bot && (
          <Field label="Task">
            <TextArea aria-label="Task" value={task} onChange={(event) => setTask(event.target.value)} />
          </Field>
        )}
      </div>
    </ActionDialog>
  )
}
