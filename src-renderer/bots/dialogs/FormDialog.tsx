import { Button, Dialog, Flex } from '@radix-ui/themes'
import type { ReactNode } from 'react'
import { useAction } from '../../ipc/use-action.ts'
import { ProblemNote } from '../../ui/ProblemNote.tsx'
import { closeDialog, returnFocus } from '../dialog-store.ts'

interface FormDialogProps {
  title: string
  description?: ReactNode
  /** Without one, the dialog only tells. */
  action?: { label: string; disabled?: boolean; run: () => Promise<void> }
  children?: ReactNode
}

export function FormDialog({ title, description, action, children }: FormDialogProps) {
  const submit = useAction(async () => {
    await action?.run()
    closeDialog()
  })
  return (
    <Dialog.Root open onOpenChange={closeDialog}>
      <Dialog.Content maxWidth="480px" onCloseAutoFocus={returnFocus} style={{ overflowWrap: 'anywhere' }}>
        <Dialog.Title size="3" mb="2">
          {title}
        </Dialog.Title>
        {description && (
          <Dialog.Description size="2" color="gray">
            {description}
          </Dialog.Description>
        )}
        <Flex asChild direction="column" gap="3" mt="4">
          <form
            onSubmit={(event) => {
              event.preventDefault()
              submit.start()
            }}
          >
            {children}
            <ProblemNote problem={submit.problem} />
            <Flex justify="end" gap="2" mt="2">
              {action && (
                <Button type="button" variant="surface" color="gray" highContrast onClick={closeDialog}>
                  Cancel
                </Button>
              )}
              <Button type="submit" disabled={action?.disabled} loading={submit.pending}>
                {action?.label ?? 'Close'}
              </Button>
            </Flex>
          </form>
        </Flex>
      </Dialog.Content>
    </Dialog.Root>
  )
}
