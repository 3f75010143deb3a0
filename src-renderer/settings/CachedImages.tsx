import { Flex, Text } from '@radix-ui/themes'
import { useEffect, useState } from 'react'
import type { Problem } from '../../src-main/contract/errors.ts'
import type { CachedImage } from '../../src-main/contract/sandbox-state.ts'
import { call, problemOf } from '../ipc/client.ts'
import { formatSize } from '../models/format-size.ts'
import { QuietButton } from '../ui/buttons.tsx'
import { formatCount, formatMoment } from '../ui/format.ts'
import { ProblemNote } from '../ui/ProblemNote.tsx'
import { RemoveButton } from '../ui/RemoveButton.tsx'
import { Group } from './controls.tsx'
import styles from './Settings.module.css'

const OLD_AFTER_DAYS = 30

export function CachedImages() {
  const [images, setImages] = useState<CachedImage[]>()
  const [outcome, setOutcome] = useState<{ text?: string; problem?: Problem }>({})
  const fail = (error: unknown) => setOutcome({ problem: problemOf(error) })
  useEffect(() => void call('settings.images').then(setImages, fail), [])

  async function prune(unusedForDays: number) {
    setOutcome({ text: 'Removing…' })
    const { length } = await call('settings.pruneImages', { unusedForDays })
    setImages(await call('settings.images'))
    setOutcome({
      text: length > 0 ? `Removed ${formatCount(length, 'image')}.` : 'There was nothing to remove.',
    })
  }
  return (
    <Group
      title="Cached images"
      help="A sandbox with its tools installed is kept, so that the next run starts at once."
    >
      <ul className={styles.card} hidden={!images}>
        {images?.map(({ base, tools, bytes, lastUsedAt }) => (
          <li key={[base, ...tools].join()} className={styles.row}>
            <div className={styles.grow}>
              <div className={styles.title}>{tools.join(', ') || 'No tools'}</div>
              <p className={styles.help}>{base}</p>
            </div>
            <Text size="1" color="gray">
              {formatSize(bytes)} · used {formatMoment(lastUsedAt)}
            </Text>
          </li>
        ))}
        {images?.length === 0 && (
          <li className={styles.row}>
            <Text color="gray">None yet. The first run in Docker makes one.</Text>
          </li>
        )}
      </ul>
      <ProblemNote problem={outcome.problem} />
      <Flex gap="2" align="center">
        {Boolean(images?.length) && (
          <>
            <QuietButton size="1" onClick={() => void prune(OLD_AFTER_DAYS).catch(fail)}>
              Remove those unused for {OLD_AFTER_DAYS} days
            </QuietButton>
            <RemoveButton
              size="1"
              label="Remove all"
              question="Remove all cached images?"
              consequence="Each tool will be installed again when a bot next needs it. Images that a run is using stay."
              onConfirm={() => void prune(0).catch(fail)}
            />
          </>
        )}
        <Text size="1" color="gray" aria-live="polite">
          {outcome.text}
        </Text>
      </Flex>
    </Group>
  )
}
