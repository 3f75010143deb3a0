import { Button, DropdownMenu } from '@radix-ui/themes'
import { Copy } from 'lucide-react'
import { useRef, useState } from 'react'
import { useMenuCommand } from '../app/menu.ts'
import { call } from '../ipc/client.ts'
import { refresh } from '../ipc/queries.ts'
import { ActionDialog } from '../ui/ActionDialog.tsx'
import { MoreMenu } from '../ui/Menu.tsx'
import { setDraft } from './drafts.ts'
import { runOrShowError, save, showAdded, toolEntriesQuery, type OpenTool } from './store.ts'
import { endTrial } from './trials.ts'
import { stopVerifying, verify } from './verifications.ts'

export function ToolActions({ tool, isValid }: { tool: OpenTool; isValid: boolean }) {
  const { file, text, name, draft, builtIn, isGone } = tool
  const [asking, setAsking] = useState<'delete' | 'discard'>()
  const menuButton = useRef<HTMLButtonElement>(null)

  const saveNow = () => runOrShowError(() => save(file))
  useMenuCommand('save', saveNow)
  const duplicate = () => runOrShowError(async () => showAdded(await call('tools.duplicate', { file, text })))
  async function remove() {
    stopVerifying(file)
    endTrial(file)
    await call('tools.delete', { file })
    setDraft(file)
    await refresh(toolEntriesQuery)
  }

  const answer = (label: string, act: () => void) => ({
    label,
    isDestructive: true,
    run() {
      setAsking(undefined)
      act()
    },
  })
  const question =
    asking &&
    {
      delete: {
        title: `Delete ${name}?`,
        description: deletionOf(tool),
        action: answer('Delete', () => runOrShowError(remove)),
      },
      discard: {
        title: `Discard your edits to ${name}?`,
        description: 'All that you changed since it was last saved will be lost.',
        action: answer('Discard', () => setDraft(file)),
      },
    }[asking]

  return (
    <>
      {builtIn ? (
        <Button size="1" variant="soft" onClick={duplicate}>
          <Copy />
          Duplicate
        </Button>
      ) : (
        <Button size="1" disabled={!draft} onClick={saveNow}>
          {draft ? 'Save' : 'Saved'}
        </Button>
      )}
      <MoreMenu ref={menuButton} variant="ghost">
        <DropdownMenu.Item disabled={!text} onSelect={duplicate}>
          Duplicate
        </DropdownMenu.Item>
        <DropdownMenu.Item disabled={!isValid} onSelect={() => void verify(tool, true)}>
          Rebuild from scratch
        </DropdownMenu.Item>
        <DropdownMenu.Item disabled={isGone} onSelect={() => runOrShowError(() => call('tools.reveal', { file }))}>
          Show in folder
        </DropdownMenu.Item>
        {!builtIn && (
          <>
            <DropdownMenu.Separator />
            <DropdownMenu.Item disabled={!draft} onSelect={() => setAsking('discard')}>
              Discard edits…
            </DropdownMenu.Item>
            <DropdownMenu.Item color="red" disabled={isGone} onSelect={() => setAsking('delete')}>
              Delete…
            </DropdownMenu.Item>
          </>
        )}
      </MoreMenu>
      {question && (
        <ActionDialog
          isAlert
          {...question}
          onClose={() => setAsking(undefined)}
          returnFocus={() => menuButton.current?.focus()}
        />
      )}
    </>
  )
}

function deletionOf({ usedBy, draft }: OpenTool): string {
  const users = new Intl.ListFormat('en').format(usedBy)
  return [
    usedBy.length > 0 ? `It is used by ${users}, which cannot run without it.` : 'No bot uses it.',
    'It moves to the trash folder of your workspace.',
    draft ? 'Your unsaved edits will be lost.' : '',
  ].join(' ')
}
