import { Flex, Text } from '@radix-ui/themes'
import { useMutation, useQuery } from '@tanstack/react-query'
import { call } from '../ipc/client.ts'
import { ipcQuery, refresh } from '../ipc/queries.ts'
import { QuietButton } from '../ui/buttons.tsx'
import { formatCount, formatMoment, formatRoundedSize } from '../ui/format.ts'
import { ProblemNote } from '../ui/ProblemNote.tsx'
import { RemoveButton } from '../ui/RemoveButton.tsx'
import { Group } from './controls.tsx'
import styles from './Settings.module.css'

const OLD_AFTER_DAYS = 30

const imagesQuery = ipcQuery('settings.images')

async function pruneImages(unusedForDays: number): Promise<string> {
  const { length } = await call('settings.pruneImages', { unusedForDays })
  await refresh(imagesQuery)
  return length > 0 ? `Removed ${formatCount(length, 'image')}.` : 'There was nothing to remove.'
}

export function CachedImages() {
  const { data: images, error } = useQuery(imagesQuery)
  const prune = useMutation({ mutationFn: pruneImages })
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
              {formatRoundedSize(bytes)} · used {formatMoment(lastUsedAt)}
            </Text>
          </li>
        ))}
        {images?.length === 0 && (
          <li className={styles.row}>
            <Text color="gray">None yet. The first run in Docker makes one.</Text>
          </li>
        )}
      </ul>
      <ProblemNote problem={prune.error ?? error} />
      <Flex gap="2" align="center">
        {Boolean(images?.length) && (
          <>
            <QuietButton size="1" onClick={() => prune.mutate(OLD_AFTER_DAYS)}>
              Remove those unused for {OLD_AFTER_DAYS} days
            </QuietButton>
            <RemoveButton
              size="1"
              label="Remove all"
              question="Remove all cached images?"
              consequence="Each tool will be installed again when a bot next needs it. Images that a run is using stay."
              onConfirm={() => prune.mutate(0)}
            />
          </>
        )}
        <Text size="1" color="gray" aria-live="polite">
          {prune.isPending ? 'Removing…' : prune.data}
        </Text>
      </Flex>
    </Group>
  )
}
