import { Box } from '@radix-ui/themes'
import { useQuery } from '@tanstack/react-query'
import { lazy, Suspense, useDeferredValue } from 'react'
import { useMenuCommand } from '../app/menu.ts'
import { admitDropped } from '../ipc/client.ts'
import { ProblemNote } from '../ui/ProblemNote.tsx'
import { useDrop } from '../ui/use-drop.ts'
import styles from './FormsScreen.module.css'
import { ModelDownload } from './ModelDownload.tsx'
import { NoticeToast } from './NoticeToast.tsx'
import { addFiles, addFolder, addForms, documentsQuery } from './store.ts'
import { Welcome } from './Welcome.tsx'

const Documents = lazy(async () => ({ default: (await import('./Documents.tsx')).Documents }))

export function FormsScreen() {
  const { data: documents, error } = useQuery(documentsQuery)
  // The welcome stays until the list has loaded. React would hold an empty fallback for 300 ms.
  const isEmpty = useDeferredValue(documents && documents.length === 0)
  useMenuCommand('add-forms', addFiles)
  useMenuCommand('add-form-folder', addFolder)
  const drop = useDrop((files) => addForms(async () => (await admitDropped(files)).map(({ path }) => path)))
  return (
    <div className={styles.screen} {...drop}>
      {error && (
        <Box m="auto" p="5">
          <ProblemNote title="The forms cannot be listed" problem={error} />
        </Box>
      )}
      <Suspense>
        {isEmpty ? <Welcome /> : isEmpty === false && documents && <Documents documents={documents} />}
      </Suspense>
      {isEmpty === false && <ModelDownload />}
      <NoticeToast />
    </div>
  )
}
