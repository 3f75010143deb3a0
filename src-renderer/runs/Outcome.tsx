import { Box, Flex, Text } from '@radix-ui/themes'
import { X } from 'lucide-react'
import type { Problem } from '../../src-main/contract/errors.ts'
import { ToolButton } from '../ui/buttons.tsx'
import { ProblemNote } from '../ui/ProblemNote.tsx'
import styles from './RunView.module.css'

interface OutcomeProps {
  /** Lines that tell how it went. */
  value?: string[]
  problem?: Problem
  dismiss: () => void
}

/** What came of the last action in the title bar. */
export function Outcome({ value, problem, dismiss }: OutcomeProps) {
  if (!problem && !value) return null
  return (
    <Flex className={styles.outcome} align="center" gap="3">
      <Box flexGrow="1" aria-live="polite">
        <ProblemNote problem={problem} />
        {value?.map((line) => (
          <Text key={line} as="p">
            {line}
          </Text>
        ))}
      </Box>
      <ToolButton label="Dismiss" onClick={dismiss}>
        <X />
      </ToolButton>
    </Flex>
  )
}
