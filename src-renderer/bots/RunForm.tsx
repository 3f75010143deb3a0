import { Box, Button, Flex, Heading, Text, TextArea } from '@radix-ui/themes'
import { Play } from 'lucide-react'
import type { KeyboardEvent, SyntheticEvent } from 'react'
import type { Bot } from '../../src-main/contract/bot.ts'
import { call } from '../ipc/client.ts'
import { useAction } from '../ipc/use-action.ts'
import { ModelPicker } from '../models/ModelPicker.tsx'
import { showRun } from '../runs/store.ts'
import { Field } from '../ui/Field.tsx'
import { ProblemNote } from '../ui/ProblemNote.tsx'
import { useTools } from '../workspace/store.ts'
import { FolderField } from './FolderField.tsx'
import { editDraft, useRunDraft } from './store.ts'
import { ToolsField } from './ToolsField.tsx'

const RUN_SHORTCUT = navigator.userAgent.includes('Macintosh') ? '⌘ Return' : 'Ctrl+Enter'

async function startRun(bot: Bot): Promise<void> {
  const { task, folder, model, tools } = useRunDraft.getState()
  // A ticked tool whose file has since gone has no box left to untick.
  const offered = useTools.getState().value?.items.map((tool) => tool.definition.name) ?? []
  const { runId } = await call('bots.run', {
    bot: bot.id,
    task,
    folder,
    model: model?.trim() || undefined,
    tools: tools.filter((tool) => offered.includes(tool)),
  })
  await showRun(runId)
}

export function RunForm({ bot, name }: { bot: Bot; name: string }) {
  const task = useRunDraft((draft) => draft.task)
  const model = useRunDraft((draft) => draft.model)
  const run = useAction(() => startRun(bot))
  const ready = task.trim() !== ''

  function submit(event: SyntheticEvent) {
    event.preventDefault()
    if (ready) run.start()
  }

  function submitOnShortcut(event: KeyboardEvent) {
    if (event.key === 'Enter' && (event.ctrlKey || event.metaKey)) submit(event)
  }

  return (
    <form aria-label={`Run ${name}`} onSubmit={submit} onKeyDown={submitOnShortcut}>
      <Box mb="4">
        <Heading as="h3" size="5" mb="1">
          {name}
        </Heading>
        <Text as="p" color="gray">
          {bot.settings.description}
        </Text>
        {bot.warnings.map((warning) => (
          <Text key={warning} as="p" size="1" color="amber" mt="1">
            {warning}
          </Text>
        ))}
      </Box>
      <FolderField bot={bot} />
      <ToolsField bot={bot} />
      <Field label="Model">
        <ModelPicker value={model} onChange={(model) => editDraft({ model })} />
      </Field>
      <Field label="Task">
        <TextArea
          aria-label="Task"
          placeholder="Say what the bot should do, as you would to a colleague."
          rows={4}
          resize="vertical"
          value={task}
          onChange={(event) => editDraft({ task: event.target.value })}
        />
        <ProblemNote problem={run.problem} />
        <Flex align="center" justify="end" gap="3" mt="1">
          <Text size="1" color="gray">
            {RUN_SHORTCUT}
          </Text>
          <Button type="submit" disabled={!ready} loading={run.pending}>
            <Play /> Run
          </Button>
        </Flex>
      </Field>
    </form>
  )
}
