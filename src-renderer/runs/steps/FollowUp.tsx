import { Checkbox, Flex, IconButton, Text, TextArea } from '@radix-ui/themes'
import { ArrowUp } from 'lucide-react'
import { useState, type KeyboardEvent } from 'react'
import { call } from '../../ipc/client.ts'
import { useAction } from '../../ipc/use-action.ts'
import { formatCount } from '../../ui/format.ts'
import { createSessionStore } from '../../ui/stores.ts'
import { ProblemNote } from '../../ui/ProblemNote.tsx'
import type { Turn } from '../use-turns.ts'
import styles from './Steps.module.css'

const useDrafts = createSessionStore<Record<string, string | undefined>>('follow-up-drafts', {})

export function FollowUp({ turn: { id: runId, run }, pending }: { turn: Turn; pending: number }) {
  const task = useDrafts((drafts) => drafts[runId] ?? '')
  // Left alone, this stays as the run or its bot had it.
  const [askBeforeCommands, setAsk] = useState<boolean>()
  const send = useAction(async () => {
    await call('runs.followUp', { runId, task, askBeforeCommands })
    useDrafts.setState({ [runId]: undefined })
  })
  const isEmpty = task.trim() === ''

  function onKeyDown(event: KeyboardEvent) {
    if (event.key !== 'Enter' || event.shiftKey || event.nativeEvent.isComposing) return
    event.preventDefault()
    if (!isEmpty) send.start()
  }

  return (
    <div className={styles.footer}>
      <ProblemNote problem={send.error} />
      <Flex gap="2" align="end">
        <TextArea
          className={styles.message}
          aria-label="Follow-up message"
          placeholder="Ask for more, or for something different"
          value={task}
          onChange={(event) => useDrafts.setState({ [runId]: event.target.value })}
          onKeyDown={onKeyDown}
        />
        <IconButton aria-label="Send" disabled={isEmpty} loading={send.isPending} onClick={send.start}>
          <ArrowUp />
        </IconButton>
      </Flex>
      {!isEmpty && (
        <Flex justify="between" gapX="4" gapY="1" wrap="wrap">
          <Text as="label" size="1">
            <Flex gap="2">
              <Checkbox
                size="1"
                checked={askBeforeCommands ?? run.setup?.askBeforeCommands ?? false}
                onCheckedChange={(checked) => setAsk(checked === true)}
              />
              Ask before each command
            </Flex>
          </Text>
          {pending > 0 && run.setup?.access === 'review' && (
            <Text size="1" color="gray">
              Starts from the {formatCount(pending, 'change')} under review
            </Text>
          )}
        </Flex>
      )}
    </div>
  )
}
