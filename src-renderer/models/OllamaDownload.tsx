import { Flex, Progress, Text, TextField } from '@radix-ui/themes'
import { useQuery } from '@tanstack/react-query'
import { Download } from 'lucide-react'
import { useState, type KeyboardEvent, type ReactNode } from 'react'
import type { PullProgress } from '../../src-main/contract/ipc/models.ts'
import { call } from '../ipc/client.ts'
import { useAction } from '../ipc/use-action.ts'
import { QuietButton } from '../ui/buttons.tsx'
import { formatRoundedSize } from '../ui/format.ts'
import { ProblemNote } from '../ui/ProblemNote.tsx'
import { modelListQuery, OLLAMA, refreshModels, usePull } from './store.ts'

interface DownloadProps {
  size: '1' | '2'
  suggested?: string
  onDone?: (name: string) => void
  /** A control to put first in the row. */
  children?: ReactNode
}

export function OllamaDownload({ size, suggested, onDone, children }: DownloadProps) {
  const suiting = useQuery(modelListQuery(OLLAMA)).data?.toDownload
  const [typed, setName] = useState<string>()
  const name = typed ?? suggested ?? suiting ?? ''
  const progress = usePull((state) => state.progress)
  const download = useAction(async () => {
    if (await call('models.pull', { model: name })) onDone?.(name.trim())
    await refreshModels()
  })
  const startOnEnter = (event: KeyboardEvent) => event.key === 'Enter' && name.trim() && download.start()
  return (
    <Flex direction="column" gap="2" flexGrow="1" minWidth="0">
      <Flex gap="2" align="center">
        {!progress && children}
        {progress ? (
          <Downloading {...progress} />
        ) : (
          <TextField.Root
            aria-label="Name to download"
            size={size}
            style={{ flex: 1 }}
            value={name}
            onChange={(event) => setName(event.target.value)}
            onKeyDown={startOnEnter}
          />
        )}
        {/* One button for both, so that it keeps the focus. */}
        <QuietButton
          size={size}
          disabled={!progress && !name.trim()}
          onClick={progress ? () => void call('models.cancelPull') : download.start}
        >
          {!progress && <Download />}
          {progress ? 'Cancel' : 'Download'}
        </QuietButton>
      </Flex>
      <ProblemNote problem={download.error} />
    </Flex>
  )
}

function Downloading({ model, completed, total }: PullProgress) {
  return (
    <Flex direction="column" gap="1" flexGrow="1" minWidth="0">
      <Text size="1" color="gray" truncate>
        {model}: {total > 0 ? `${formatRoundedSize(completed)} of ${formatRoundedSize(total)}` : 'starting…'}
      </Text>
      <Progress
        aria-label={`Downloading ${model}`}
        size="1"
        value={total > 0 ? Math.min(100, Math.floor((100 * completed) / total)) : 0}
      />
    </Flex>
  )
}
