import { AlertDialog, Button, DropdownMenu, Flex, IconButton, Text } from '@radix-ui/themes'
import { Ellipsis } from 'lucide-react'
import { useRef, useState } from 'react'
import { lossesOf, type Conversation } from '../../../src-main/contract/run-history.ts'
import { call } from '../../ipc/client.ts'
import { useAction } from '../../ipc/use-action.ts'
import { formatCount } from '../../ui/format.ts'
import { ProblemNote } from '../../ui/ProblemNote.tsx'

interface RunMenuProps {
  conversation: Conversation
  going: boolean
  onExport: (format: 'markdown' | 'json') => void
}

export function RunMenu({ conversation, going, onExport }: RunMenuProps) {
  const trigger = useRef<HTMLButtonElement>(null)
  const [asking, setAsking] = useState(false)
  const remove = useAction(() => call('runs.delete', { runId: conversation.lastId }).then(() => setAsking(false)))
  const followUps = conversation.runIds.length - 1
  return (
    <>
      <DropdownMenu.Root modal={false}>
        <DropdownMenu.Trigger>
          <IconButton ref={trigger} size="1" variant="surface" color="gray" aria-label="More actions">
            <Ellipsis />
          </IconButton>
        </DropdownMenu.Trigger>
        <DropdownMenu.Content variant="soft" color="gray" align="end">
          <DropdownMenu.Item onSelect={() => onExport('markdown')}>Export transcript…</DropdownMenu.Item>
          <DropdownMenu.Item onSelect={() => onExport('json')}>Export as JSON…</DropdownMenu.Item>
          <DropdownMenu.Separator />
          <DropdownMenu.Item color="red" disabled={going} onSelect={() => setAsking(true)}>
            {going ? 'Delete (stop it first)' : 'Delete…'}
          </DropdownMenu.Item>
        </DropdownMenu.Content>
      </DropdownMenu.Root>

      <AlertDialog.Root open={asking} onOpenChange={setAsking}>
        <AlertDialog.Content maxWidth="420px" onCloseAutoFocus={() => trigger.current?.focus()}>
          <AlertDialog.Title size="3">
            Delete this run{followUps > 0 && ` and its ${formatCount(followUps, 'follow-up')}`}?
          </AlertDialog.Title>
          <Flex direction="column" gap="2">
            <AlertDialog.Description size="2">
              Its steps, its result and the files kept with it are deleted for good. Your folder stays as it is.
            </AlertDialog.Description>
            {lossesOf(conversation).map((loss) => (
              <Text key={loss} as="p" size="2" weight="bold">
                {loss}
              </Text>
            ))}
            <ProblemNote problem={remove.problem} />
          </Flex>
          <Flex gap="2" mt="4" justify="end">
            <AlertDialog.Cancel>
              <Button variant="soft" color="gray" highContrast>
                Cancel
              </Button>
            </AlertDialog.Cancel>
            <Button color="red" variant="surface" loading={remove.pending} onClick={remove.start}>
              Delete
            </Button>
          </Flex>
        </AlertDialog.Content>
      </AlertDialog.Root>
    </>
  )
}
