import { Button, Checkbox, Flex, IconButton, Text, TextArea } from '@radix-ui/themes'
import { ArrowUp, Play } from 'lucide-react'
import { useState, type KeyboardEvent } from 'react'
import { isGoing, openQuestionOf } from '../../../src-main/contract/run-state.ts'
import { shortfallOf } from '../../../src-main/contract/run-summary.ts'
import { call } from '../../ipc/client.ts'
import { useAction } from '../../ipc/use-action.ts'
import { formatCount } from '../../ui/format.ts'
import { createSessionStore } from '../../ui/stores.ts'
import { ProblemNote } from '../../ui/ProblemNote.tsx'
import type { Turn } from '../use-turns.ts'
import styles from './Steps.module.css'

const useDrafts = createSessionStore<Record<string, string | undefined>>('follow-up-drafts', {})

const GO_ON = 'Go on with what is left of the task.'

/** While the bot works, a message reaches it at its next step. Afterwards it is a follow-up. */
export function MessageBox({ turn: { id: runId, run }, pending }: { turn: Turn; pending: number }) {
  const task = useDrafts((drafts) => drafts[runId] ?? '')
  // Left alone, this stays as the run or its bot had it.
  const [askBeforeCommands, setAsk] = useState<boolean>()
  const send = useAction(async () => {
    await call('runs.say', { runId, task, askBeforeCommands })
    useDrafts.setState({ [runId]: undefined })
  })
  const goOn = useAction(async () => void (await call('runs.say', { runId, task: GO_ON })))
  const isEmpty = task.trim() === ''
  const going = isGoing(run.status)
  const asked = openQuestionOf(run)
  const [label, placeholder] =
    asked && !asked.host
      ? ['Your answer', asked.choices.length > 0 ? 'Or type another answer' : 'Type your answer']
      : going
        ? ['Message to the bot', 'Tell the bot something while it works']
        : ['Follow-up message', 'Ask for more, or for something different']

  function onKeyDown(event: KeyboardEvent) {
    if (event.key !== 'Enter' || event.shiftKey || event.nativeEvent.isComposing) return
    event.preventDefault()
    if (!isEmpty) send.start()
  }

  return (
    <div className={styles.footer}>
      <ProblemNote problem={send.error ?? goOn.error} />
      {shortfallOf(run) === 'at-limit' && (
        <Flex gap="3" align="center">
          <Button loading={goOn.isPending} onClick={goOn.start}>
            <Play /> Continue
          </Button>
          <Text size="1" color="gray">
            It goes on from here, with its limits renewed.
          </Text>
        </Flex>
      )}
      <Flex gap="2" align="end">
        <TextArea
          className={styles.message}
          aria-label={label}
          placeholder={placeholder}
          value={task}
          onChange={(event) => useDrafts.setState({ [runId]: event.target.value })}
          onKeyDown={onKeyDown}
        />
        <IconButton aria-label="Send" disabled={isEmpty} loading={send.isPending} onClick={send.start}>
          <ArrowUp />
        </IconButton>
      </Flex>
      {!isEmpty && !going && (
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
