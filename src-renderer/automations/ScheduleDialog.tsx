import { Flex, TextArea } from '@radix-ui/themes'
import { useState } from 'react'
import { useQuery } from '@tanstack/react-query'
import type { Job } from '../../src-main/contract/automations.ts'
import { wordingOf } from '../bots/sandbox-wording.ts'
import { nameOf } from '../bots/wording.ts'
import { call } from '../ipc/client.ts'
import { ActionDialog } from '../ui/ActionDialog.tsx'
import { Field } from '../ui/Field.tsx'
import { Picker } from '../ui/Picker.tsx'
import { botsQuery } from '../workspace/queries.ts'
import { SandboxField, useSandboxOf } from './SandboxField.tsx'
import { TimingFields } from './TimingFields.tsx'
import { FolderChoice } from './controls.tsx'
import { closeProps, finishDialog, type ScheduleStart } from './store.ts'
import { formOf, timingOf } from './timing-form.ts'

export function ScheduleDialog({ job, start }: { job?: Job; start?: ScheduleStart }) {
  const request = (job ?? start)?.request
  const bots = useQuery(botsQuery).data?.items ?? []
  const [task, setTask] = useState(request?.task ?? '')
  const [botId, setBotId] = useState(request?.bot ?? 'assistant')
  const [folder, setFolder] = useState(request?.overrides?.folder ?? undefined)
  const [chosenAccess, setAccess] = useState(request?.overrides?.access ?? undefined)
  const [untouched] = useState(() => formOf(job?.timing, Date.now()))
  const [form, setForm] = useState(untouched)

  const bot = bots.find(({ id }) => id === botId)
  const botsFolder = bot?.settings.folder && bot.places[bot.settings.folder]
  const access = chosenAccess ?? bot?.settings.access ?? 'review'
  const sandbox = useSandboxOf()(botId === request?.bot ? request : { bot: botId })
  const accessTitles = Object.fromEntries(
    Object.entries(wordingOf(sandbox).access).map(([level, { title }]) => [level, title]),
  )
  const names = { [botId]: botId, ...Object.fromEntries(bots.map((bot) => [bot.id, nameOf(bot)])) }
  // The form drops seconds, and when an interval began.
  const timing = job && form === untouched ? job.timing : timingOf(form)

  async function run() {
    if (typeof timing === 'string') return
    await finishDialog(
      await call('automations.saveSchedule', {
        id: job?.id,
        from: botId === request?.bot ? start?.from : undefined,
        task,
        bot: botId,
        folder,
        access,
        timing,
      }),
    )
  }

  return (
    <ActionDialog
      {...closeProps}
      title={job ? 'Edit the schedule' : 'New schedule'}
      description="The bot starts afresh each time, whether or not you are there."
      width="620px"
      action={{ label: 'Save', disabled: !task.trim() || typeof timing === 'string', run }}
    >
      <div>
        <Field label="Task">
          <TextArea
            aria-label="Task"
            rows={3}
            placeholder="Sum up what is new in this folder"
            value={task}
            onChange={({ target }) => setTask(target.value)}
          />
        </Field>
        <Field label="Bot">
          <Flex gap="2" wrap="wrap">
            <Picker aria-label="Bot" value={botId} options={names} onChange={setBotId} />
            {(folder ?? botsFolder) && (
              <Picker aria-label="Access" value={access} options={accessTitles} onChange={setAccess} />
            )}
          </Flex>
          <FolderChoice
            folder={folder}
            fallback={botsFolder ? `Its own: ${botsFolder}` : 'No folder'}
            onChange={setFolder}
          />
        </Field>
        <SandboxField sandbox={sandbox} />
        <TimingFields form={form} onChange={setForm} />
      </div>
    </ActionDialog>
  )
}
