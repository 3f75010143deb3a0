import { DropdownMenu, Text } from '@radix-ui/themes'
import { useRef, useState } from 'react'
import { lossesOf } from '../../../src-main/common/words.ts'
import type { RunSetup } from '../../../src-main/contract/run-events.ts'
import type { Conversation } from '../../../src-main/contract/run-history.ts'
import { scheduleThis } from '../../automations/store.ts'
import { call } from '../../ipc/client.ts'
import { ActionDialog } from '../../ui/ActionDialog.tsx'
import { MoreMenu } from '../../ui/Menu.tsx'
import { formatCount } from '../../ui/format.ts'

interface RunMenuProps {
  conversation: Conversation
  going: boolean
  /** Of its first run. */
  setup?: RunSetup
  onExport: (format: 'markdown' | 'json') => void
}

export function RunMenu({ conversation, going, setup, onExport }: RunMenuProps) {
  const trigger = useRef<HTMLButtonElement>(null)
  const [asking, setAsking] = useState(false)
  const run = () => call('runs.delete', { runId: conversation.lastId }).then(() => setAsking(false))
  const followUps = conversation.runIds.length - 1
  function schedule() {
    if (!setup) return
    const { request, folder, access } = setup
    const from = { runId: conversation.runIds[0] ?? conversation.lastId }
    scheduleThis({ request: { ...request, overrides: { ...request.overrides, folder, access } }, from })
  }
  return (
    <>
      <MoreMenu ref={trigger}>
        <DropdownMenu.Item disabled={!setup?.request.bot} onSelect={schedule}>
          Schedule this…
        </DropdownMenu.Item>
        <DropdownMenu.Separator />
        <DropdownMenu.Item onSelect={() => onExport('markdown')}>Export transcript…</DropdownMenu.Item>
        <DropdownMenu.Item onSelect={() => onExport('json')}>Export as JSON…</DropdownMenu.Item>
        <DropdownMenu.Separator />
        <DropdownMenu.Item color="red" disabled={going} onSelect={() => setAsking(true)}>
          {going ? 'Delete (stop it first)' : 'Delete…'}
        </DropdownMenu.Item>
      </MoreMenu>

      {asking && (
        <ActionDialog
          isAlert
          title={`Delete this run${followUps > 0 ? ` and its ${formatCount(followUps, 'follow-up')}` : ''}?`}
          description="Its steps, its result and the files kept with it are deleted for good. Your folder stays as it is."
          action={{ label: 'Delete', isDestructive: true, run }}
          onClose={() => setAsking(false)}
          returnFocus={() => trigger.current?.focus()}
        >
          {lossesOf(conversation).map((loss) => (
            <Text key={loss} as="p" size="2" weight="bold">
              {loss}
            </Text>
          ))}
        </ActionDialog>
      )}
    </>
  )
}
