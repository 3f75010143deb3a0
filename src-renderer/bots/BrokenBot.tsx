import { Button, Flex, Text } from '@radix-ui/themes'
import type { BrokenFile } from '../../src-main/contract/errors.ts'
import { DetailPane } from '../ui/Pane.tsx'
import { ProblemNote } from '../ui/ProblemNote.tsx'
import { QuietButton } from '../ui/buttons.tsx'
import { baseName } from '../ui/format.ts'
import { openDialog, revealBot } from './dialog-store.ts'
import { useWarmSandbox } from './use-warm-sandbox.ts'

export function BrokenBot({ id, broken: { file, problem } }: { id: string; broken: BrokenFile }) {
  useWarmSandbox()
  const name = baseName(file)
  const message = problem.message.replace(`${file}:`, 'Line ').replace(file, name)
  return (
    <DetailPane title={name}>
      <Flex direction="column" gap="3" p="5" maxWidth="640px">
        <ProblemNote title={`${name} cannot be used`} problem={{ ...problem, message }} />
        <Text as="p" color="gray">
          Correct the file in a text editor. The bot comes back here as soon as you save it.
        </Text>
        <Flex gap="2">
          <Button onClick={() => revealBot(file)}>Show its file</Button>
          <QuietButton onClick={() => openDialog({ kind: 'delete', id, file, name })}>Delete…</QuietButton>
        </Flex>
      </Flex>
    </DetailPane>
  )
}
