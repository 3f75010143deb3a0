import { useRef, useState } from 'react'
import { ActionDialog } from './ActionDialog.tsx'
import { QuietButton } from './buttons.tsx'

interface RemoveProps {
  label?: string
  question: string
  consequence: string
  size?: '1' | '2'
  onConfirm: () => void
}

/** A button that asks before it removes something. */
export function RemoveButton({ label = 'Remove', question, consequence, size, onConfirm }: RemoveProps) {
  const button = useRef<HTMLButtonElement>(null)
  const [isAsking, setAsking] = useState(false)

  function run() {
    setAsking(false)
    onConfirm()
  }

  return (
    <>
      <QuietButton ref={button} size={size} onClick={() => setAsking(true)}>
        {label}
      </QuietButton>
      {isAsking && (
        <ActionDialog
          isAlert
          title={question}
          description={consequence}
          action={{ label: 'Remove', isDestructive: true, run }}
          onClose={() => setAsking(false)}
          returnFocus={() => button.current?.focus()}
        />
      )}
    </>
  )
}
