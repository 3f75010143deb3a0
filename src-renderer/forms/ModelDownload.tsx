import { Flex, Progress, Text } from '@radix-ui/themes'
import { useEffect, useState } from 'react'
import { formatSize } from '../../src-main/common/words.ts'
import type { ModelDownload as Download } from '../../src-main/contract/forms.ts'
import { call, listen } from '../ipc/client.ts'
import styles from './FormsScreen.module.css'

/** Says why the first form waits. If the download fails, each form's warning says so. */
export function ModelDownload() {
  const [download, setDownload] = useState<Download>()
  useEffect(() => {
    const stopListening = listen('ocrModels.downloading', ({ download }) => setDownload(download))
    call('ocrModels.follow').catch(() => {})
    return stopListening
  }, [])
  if (!download) return null
  const { done, total } = download
  return (
    <div className={styles.toast}>
      <Flex direction="column" gap="2">
        <Text role="status">Downloading the OCR models. This happens only once.</Text>
        <Progress size="1" aria-label="OCR models" value={Math.floor((100 * done) / total)} />
        <Text size="1" color="gray">
          {formatSize(done)} of {formatSize(total)}
        </Text>
      </Flex>
    </div>
  )
}
