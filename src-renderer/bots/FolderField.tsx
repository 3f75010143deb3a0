import { Button, Flex, IconButton, Text } from '@radix-ui/themes'
import { FolderOpen, X } from 'lucide-react'
import type { Bot } from '../../src-main/contract/bot.ts'
import type { Access } from '../../src-main/contract/settings.ts'
import { call } from '../ipc/client.ts'
import { useAction } from '../ipc/use-action.ts'
import { Field } from '../ui/Field.tsx'
import { baseName } from '../ui/format.ts'
import { ProblemNote } from '../ui/ProblemNote.tsx'
import { editDraft, useRunDraft } from './store.ts'

const ACCESS_HELP: Record<Access, string> = {
  'read-only': 'This bot can read the folder, and cannot change it.',
  review: 'This bot works on a copy, and you choose which changes to keep.',
  'read-write': 'This bot can read, change and delete files in the folder.',
}

async function pickFolder(): Promise<void> {
  const folder = await call('system.pickFolder')
  if (folder) editDraft({ folder })
}

export function FolderField({ bot: { settings } }: { bot: Bot }) {
  const picked = useRunDraft((draft) => draft.folder)
  const folder = picked ?? settings.folder
  const pick = useAction(pickFolder)
  return (
    <Field label="Folder" help={settings.access && ACCESS_HELP[settings.access]}>
      <Flex align="center" gap="3">
        <Button type="button" variant="surface" color="gray" highContrast onClick={pick.start}>
          <FolderOpen /> Choose folder…
        </Button>
        {folder && <Text weight="medium">{baseName(folder)}</Text>}
        <Text color="gray" size="1" truncate title={folder}>
          {folder ?? 'None chosen'}
        </Text>
        {picked && (
          <IconButton
            type="button"
            aria-label="Clear the folder"
            variant="ghost"
            color="gray"
            size="1"
            onClick={() => editDraft({ folder: undefined })}
          >
            <X />
          </IconButton>
        )}
      </Flex>
      <ProblemNote problem={pick.problem} />
    </Field>
  )
}
