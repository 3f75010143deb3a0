import { Button, Dialog, Flex, Text } from '@radix-ui/themes'
import { useQuery } from '@tanstack/react-query'
import { FolderOpen } from 'lucide-react'
import type { ReactElement } from 'react'
import type { Preview, ProducedFile } from '../../../src-main/contract/run-history.ts'
import { call } from '../../ipc/client.ts'
import { ipcQuery } from '../../ipc/queries.ts'
import { useAction } from '../../ipc/use-action.ts'
import { QuietButton } from '../../ui/buttons.tsx'
import { escapeInvisible } from '../../ui/format.ts'
import { Markdown } from '../../ui/Markdown.tsx'
import { ProblemNote } from '../../ui/ProblemNote.tsx'
import styles from './Result.module.css'
import { TablePreview } from './TablePreview.tsx'

/** Longer Markdown would hold up the window while it is laid out, so it is shown as text. */
const MAX_MARKDOWN_LENGTH = 50_000
const WHY_NOT = {
  binary: 'Only documents, pictures and UTF-8 text can be previewed.',
  'too-large': 'This picture is too large to preview.',
}

/** `children` is the button that opens it. */
export function PreviewDialog({ file, children }: { file: ProducedFile; children: ReactElement }) {
  return (
    <Dialog.Root>
      <Dialog.Trigger>{children}</Dialog.Trigger>
      <Dialog.Content size="2" maxWidth="820px" aria-describedby={undefined}>
        <PreviewBody file={file} />
      </Dialog.Content>
    </Dialog.Root>
  )
}

function PreviewBody({ file: { runId, place, path } }: { file: ProducedFile }) {
  const { data: preview, error } = useQuery(ipcQuery('runs.preview', { runId, place, path }))
  const reveal = useAction(() => call('runs.reveal', { runId, place, path }))
  return (
    <Flex direction="column" gap="3">
      <Dialog.Title size="3" mb="0" trim="normal" truncate>
        {escapeInvisible(path)}
      </Dialog.Title>
      <div className={styles.preview} tabIndex={0}>
        {preview && <Content path={path} preview={preview} />}
        <ProblemNote problem={error ?? reveal.error} />
      </div>
      <Flex gap="2" align="center">
        <Text size="1" color="gray" mr="auto">
          {preview && 'cut' in preview && preview.cut && 'Only the start of this file is shown.'}
        </Text>
        <QuietButton onClick={reveal.start}>
          <FolderOpen /> Show in folder
        </QuietButton>
        <Dialog.Close>
          <Button>Close</Button>
        </Dialog.Close>
      </Flex>
    </Flex>
  )
}

function Content({ path, preview }: { path: string; preview: Preview }) {
  if (preview.kind === 'none') return <Text color="gray">{WHY_NOT[preview.why]} Open it from its folder.</Text>
  if (preview.kind === 'image') return <img src={preview.dataUrl} alt={path} />
  if (preview.kind === 'document') {
    return (
      <>
        {preview.dataUrl && <img src={preview.dataUrl} alt="Its first page" />}
        {/* A table's cell has its line breaks as HTML, which would be shown as text. */}
        <Markdown text={preview.markdown.replaceAll('<br>', ' ').replace(/(?<=[^\n|])\n(?=[^\n|])/g, '  \n')} />
      </>
    )
  }
  const { text } = preview
  if (text === '') return <Text color="gray">This file is empty.</Text>
  if (/\.(md|markdown)$/i.test(path) && text.length <= MAX_MARKDOWN_LENGTH) return <Markdown text={text} />
  return /\.[ct]sv$/i.test(path) ? <TablePreview text={text} /> : <pre className={styles.text}>{text}</pre>
}
