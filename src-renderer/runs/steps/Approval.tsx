import { Button, Flex, Text } from '@radix-ui/themes'
import { useEffect, useRef } from 'react'
import { call } from '../../ipc/client.ts'
import { QuietButton } from '../../ui/buttons.tsx'
import { escapeInvisible } from '../../ui/format.ts'
import type { Turn } from '../use-turns.ts'
import styles from './Steps.module.css'

export function Approval({ turn: { id: runId, run } }: { turn: Turn }) {
  const step = run.steps.findLast((step) => step.kind === 'call')
  if (!step?.waiting) return null
  const answer = (allowed: boolean) => void call('runs.answer', { runId, callId: step.call.id, allowed })
  return <Question key={step.id} command={step.summary} onAnswer={answer} />
}

function Question({ command, onAnswer }: { command: string; onAnswer: (allowed: boolean) => void }) {
  const shown = useRef<HTMLPreElement>(null)
  // The command takes a focus that nothing else has. No button does, so a key held down allows nothing.
  useEffect(() => {
    if (document.activeElement === document.body) shown.current?.focus()
  }, [])
  return (
    <section className={`${styles.footer} ${styles.approval}`} aria-label="Approval">
      <Text weight="medium">The bot asks to run this command.</Text>
      <pre ref={shown} tabIndex={0}>
        {escapeInvisible(command)}
      </pre>
      <Flex gap="2">
        {/* The second click of a double click may land on the next question. */}
        <Button onClick={({ detail }) => detail < 2 && onAnswer(true)}>Allow</Button>
        <QuietButton onClick={() => onAnswer(false)}>Don’t allow</QuietButton>
      </Flex>
    </section>
  )
}
