import { Button, Flex, Progress, Text } from '@radix-ui/themes'
import { useQuery } from '@tanstack/react-query'
import { Download } from 'lucide-react'
import { useState } from 'react'
import { create } from 'zustand'
import { formatSize } from '../../src-main/common/words.ts'
import type { OcrLanguage } from '../../src-main/contract/forms.ts'
import type { IpcPushes } from '../../src-main/contract/ipc.ts'
import { call, listen } from '../ipc/client.ts'
import { refresh, sharedQuery } from '../ipc/queries.ts'
import { useAction } from '../ipc/use-action.ts'
import { QuietButton } from '../ui/buttons.tsx'
import { Picker } from '../ui/Picker.tsx'
import { ProblemNote } from '../ui/ProblemNote.tsx'
import { RemoveButton } from '../ui/RemoveButton.tsx'
import { Group } from './controls.tsx'
import styles from './Settings.module.css'

const ALREADY_READ = 'The OCR models already read this language. The added data is used only while they are missing.'

const languagesQuery = sharedQuery('formLanguages.list')
const refreshLanguages = () => refresh(languagesQuery)

const useDownload = create<IpcPushes['formLanguages.downloading']>(() => ({}))
listen('formLanguages.downloading', ({ download }) => useDownload.setState({ download }))

export function LanguagesSection() {
  const { data: languages = [], error } = useQuery(languagesQuery)
  return (
    <>
      <Group
        title="Languages that are read"
        help="Scans are read in all of these at once. Each added one makes reading slower, so keep only those that you need."
      >
        <ProblemNote problem={error} />
        <ul className={styles.card}>
          <li className={styles.row}>
            <span className={`${styles.grow} ${styles.title}`}>
              English, most other languages in Latin letters, Chinese and Japanese
            </span>
            <Text size="1" color="gray">
              Built in
            </Text>
          </li>
          {languages.map((language) => language.installed && <Installed key={language.code} {...language} />)}
        </ul>
      </Group>
      <AddLanguage offered={languages.filter(({ installed }) => !installed)} />
    </>
  )
}

function Installed({ code, name, builtIn }: OcrLanguage) {
  const remove = useAction(() => call('formLanguages.remove', { code }).then(refreshLanguages))
  return (
    <li className={styles.row}>
      <div className={styles.grow}>
        <span className={styles.title}>{name}</span>
        {builtIn && (
          <Text as="div" size="1" color="gray">
            {ALREADY_READ}
          </Text>
        )}
        <ProblemNote problem={remove.error} />
      </div>
      <RemoveButton
        size="1"
        question={`Remove ${name}?`}
        consequence="Forms that have been read stay as they are. You can add it again later."
        onConfirm={remove.start}
      />
    </li>
  )
}

function AddLanguage({ offered }: { offered: OcrLanguage[] }) {
  const [code, setCode] = useState('')
  const { download } = useDownload()
  const chosen = offered.find((language) => language.code === (download?.code ?? code))
  const add = useAction(() => call('formLanguages.add', { code }).then(refreshLanguages))
  const addFile = useAction(() => call('formLanguages.addFile').then(refreshLanguages))
  return (
    <Group
      title="Add a language"
      help="It is downloaded once, and then works offline. Forms that are already read are not read again."
    >
      <Flex gap="2" align="center">
        {download ? (
          <Flex direction="column" gap="1" flexGrow="1">
            <Text size="1" color="gray">
              {chosen?.name}: {download.completed > 0 ? formatSize(download.completed) : 'starting…'}
            </Text>
            <Progress
              size="1"
              aria-label="Downloading"
              value={download.total ? Math.floor((100 * download.completed) / download.total) : 0}
            />
          </Flex>
        ) : (
          <Picker
            aria-label="Language to add"
            placeholder="Choose a language"
            className={styles.choice}
            value={chosen?.code ?? ''}
            options={new Map(offered.map(({ code, name }) => [code, name]))}
            onChange={setCode}
          />
        )}
        {/* One button for both, so that it keeps the focus. */}
        <Button
          disabled={!chosen && !download}
          onClick={download ? () => void call('formLanguages.cancel') : add.start}
        >
          {!download && <Download />}
          {download ? 'Cancel' : 'Download'}
        </Button>
        <QuietButton title="A .traineddata file from Tesseract" loading={addFile.isPending} onClick={addFile.start}>
          Add from a file…
        </QuietButton>
      </Flex>
      {chosen?.builtIn && (
        <Text size="1" color="gray">
          {ALREADY_READ}
        </Text>
      )}
      <ProblemNote problem={add.error} />
      <ProblemNote problem={addFile.error} />
    </Group>
  )
}
