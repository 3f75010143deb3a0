import { Button, Dialog, Flex } from '@radix-ui/themes'
import type { ReactNode } from 'react'
import { useAction } from '../ipc/use-action.ts'
import { ProblemNote } from './ProblemNote.tsx'

export interface ActionDialogProps {
  title: string
  description?: ReactNode
  /** Without one, the dialog only tells. `run` closes it, or leads on to another. */
  action?: { label: string; disabled?: boolean; isDestructive?: boolean; run: () => Promise<void> }
  closeLabel?: string
  width?: string
  children?: ReactNode
}

interface Closing {
  onClose: () => void
  returnFocus: (event: Event) => void
}

export function ActionDialog(props: ActionDialogProps & Closing) {
  const { title, description, action, closeLabel, width = '480px', children, onClose, returnFocus } = props
  const submit = useAction(async () => action?.run())
  return (
    <Dialog.Root open onOpenChange={onClose}>
      <Dialog.Content maxWidth={width} onCloseAutoFocus={returnFocus} style={{ overflowWrap: 'anywhere' }}>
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
              <Button type="button" variant="surface" color="gray" highContrast onClick={onClose}>
                {closeLabel ?? (action ? 'Cancel' : 'Close')}
              </Button>
              {action && (
                <Button
                  type="submit"
                  {...(action.isDestructive && { color: 'red', variant: 'surface' })}
                  disabled={action.disabled}
                  loading={submit.pending}
                >
                  {action.label}
                </Button>
              )}
            </Flex>
          </form>
        </Flex>
      </Dialog.Content>
    </Dialog.Root>
  )
}
