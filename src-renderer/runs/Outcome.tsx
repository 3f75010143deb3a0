import { Box, Flex, Text } from '@radix-ui/themes'
import { X } from 'lucide-react'
import { GhostIconButton } from '../ui/buttons.tsx'
import { ProblemNote } from '../ui/ProblemNote.tsx'
import styles from './RunView.module.css'

interface OutcomeProps {
  /** How it went. */
  lines?: string[]
  error: Error | null
  onDismiss: () => void
}

/** What came of the last action in the title bar. */
export function Outcome({ lines, error, onDismiss }: OutcomeProps) {
  if (!error && !lines) return null
  return (
    <Flex className={styles.outcome} align="center" gap="3">
      <Box flexGrow="1" aria-live="polite">
        <ProblemNote problem={error} />
        {lines?.map((line) => (
          <Text key={line} as="p">
            {line}
          </Text>
        ))}
      </Box>
      <GhostIconButton label="Dismiss" onClick={onDismiss}>
        <X />
      </GhostIconButton>
    </Flex>
  )
}
