import { Button, Flex } from '@radix-ui/themes'
import { CircleCheck, Info, X } from 'lucide-react'
import { useEffect } from 'react'
import { call } from '../ipc/client.ts'
import { GhostIconButton } from '../ui/buttons.tsx'
import { ProblemNote } from '../ui/ProblemNote.tsx'
import styles from './FormsScreen.module.css'
import { runOrShowError, useNotice } from './store.ts'

const SHOWN_MS = 12_000
const dismiss = () => useNotice.setState({ notice: undefined })

export function NoticeToast() {
  const { notice } = useNotice()
  useEffect(() => {
    // A failure, or word of what was left out, stays until it is dismissed.
    const timer = notice && 'done' in notice ? setTimeout(dismiss, SHOWN_MS) : undefined
    return () => clearTimeout(timer)
  }, [notice])
  if (!notice) return null
  const show = () => runOrShowError('It cannot be shown', () => call('formExport.showLast'))
  return (
    <div className={styles.toast}>
      {'problem' in notice ? (
        <ProblemNote {...notice} />
      ) : 'leftOut' in notice ? (
        <Flex role="status" align="center" gap="2">
          <Info color="var(--gray-11)" /> {notice.leftOut}
        </Flex>
      ) : (
        <>
          <Flex role="status" align="center" gap="2">
            <CircleCheck color="var(--green-11)" /> {notice.done}
          </Flex>
          {notice.undo && (
            <Button size="1" variant="soft" onClick={notice.undo}>
              Undo
            </Button>
          )}
          {notice.isExport && (
            <Button size="1" variant="soft" onClick={show}>
              Show in folder
            </Button>
          )}
        </>
      )}
      <GhostIconButton label="Dismiss" onClick={dismiss}>
        <X />
      </GhostIconButton>
    </div>
  )
}
