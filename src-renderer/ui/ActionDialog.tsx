import { Button, Dialog, Flex } from '@radix-ui/themes'
import type { ReactNode } from 'react'
import { useAction } from '../ipc/use-action.ts'
import { QuietButton } from './buttons.tsx'
import { ProblemNote } from './ProblemNote.tsx'
import { submitHandler } from './submit-handler.ts'

export interface ActionDialogProps {
  title: string
  description?: ReactNode
  /** Without one, the dialog only tells. `run` closes it, or leads on to another. */
  action?: { label: string; disabled?: boolean; isDestructive?: boolean; run: () => void | Promise<void> }
  /** A question before something is lost, which a click outside does not dismiss. */
  isAlert?: boolean
  closeLabel?: string
  width?: string
  children?: ReactNode
}

export interface CloseProps {
  onClose: () => void
  returnFocus: (event: Event) => void
}

const ALERT = { role: 'alertdialog', onInteractOutside: (event: Event) => event.preventDefault() }

export function ActionDialog(props: ActionDialogProps & CloseProps) {
  const {
    title,
    description,
    action,
    isAlert,
    closeLabel,
    width = isAlert ? '420px' : '480px',
    children,
    onClose,
    returnFocus,
  } = props
  const submit = useAction(async () => action?.run())
  return (
    <Dialog.Root open onOpenChange={onClose}>
      <Dialog.Content
        maxWidth={width}
        onCloseAutoFocus={returnFocus}
        style={{ overflowWrap: 'anywhere' }}
        {...(isAlert && ALERT)}
      >
        <Dialog.Title size="3" mb="2">
          {title}
        </Dialog.Title>
        {description && (
          <Dialog.Description size="2" color="gray">
            {description}
          </Dialog.Description>
        )}
        <Flex asChild direction="column" gap="3" mt="4">
          <form onSubmit={submitHandler(submit.start)}>
            {children}
            <ProblemNote problem={submit.error} />
            <Flex justify="end" gap="2" mt="2">
              <QuietButton onClick={onClose}>{closeLabel ?? (action ? 'Cancel' : 'Close')}</QuietButton>
              {action && (
                <Button
                  type="submit"
                  {...(action.isDestructive && { color: 'red', variant: 'surface' })}
                  disabled={action.disabled}
                  loading={submit.isPending}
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
