import { Card, Flex, Heading, Text } from '@radix-ui/themes'
import { isGoing, type RunState } from '../../src-main/contract/run-state.ts'
import { Markdown } from '../ui/Markdown.tsx'
import { ProblemNote } from '../ui/ProblemNote.tsx'

export function RunEnding({ run: { status, result, problem } }: { run: RunState }) {
  if (isGoing(status)) return null
  if (status === 'stopped') return <Text color="gray">This run was stopped before it finished.</Text>
  if (status !== 'done') {
    return <ProblemNote title={status === 'failed' ? 'The run failed' : 'The run was interrupted'} problem={problem} />
  }
  return (
    <Flex asChild direction="column" gap="2" flexShrink="0">
      <Card role="region" aria-label="Result">
        <Heading as="h3" size="1" color="gray" weight="medium">
          Result
        </Heading>
        <Markdown text={result || 'The bot finished without a message.'} />
      </Card>
    </Flex>
  )
}
