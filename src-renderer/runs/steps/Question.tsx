import { Flex, Text } from '@radix-ui/themes'
import { Globe, MessageCircleQuestion } from 'lucide-react'
import { openQuestionOf } from '../../../src-main/contract/run-state.ts'
import { call } from '../../ipc/client.ts'
import { QuietButton } from '../../ui/buttons.tsx'
import { escapeInvisible } from '../../ui/format.ts'
import type { Turn } from '../use-turns.ts'
import styles from './Steps.module.css'

/** The bot's own question, or Botyard's about a host. */
export function Question({ turn: { id: runId, run } }: { turn: Turn }) {
  const question = openQuestionOf(run)
  if (!question) return null
  const { id: questionId, text, choices, host } = question
  return (
    <section
      key={questionId}
      className={`${styles.footer} ${styles.approval}`}
      aria-label={host ? 'New host' : 'Question'}
    >
      <Flex gap="2" align="center" asChild>
        <Text weight="medium">
          {host ? <Globe /> : <MessageCircleQuestion />} {host ? `Allow ${host}?` : 'The bot asks'}
        </Text>
      </Flex>
      <p className={styles.asked} tabIndex={0}>
        {escapeInvisible(text)}
      </p>
      <div className={styles.choices}>
        {choices.map((choice) => (
          // The second click of a double click may land on the next question.
          <QuietButton
            key={choice}
            onClick={({ detail }) => detail < 2 && void call('runs.choose', { runId, questionId, text: choice })}
          >
            {escapeInvisible(choice)}
          </QuietButton>
        ))}
      </div>
    </section>
  )
}
