import { Box, Flex, Select } from '@radix-ui/themes'
import { Table2 } from 'lucide-react'
import { useEffect, useState } from 'react'
import type { Problem } from '../../../src-main/contract/errors.ts'
import type { FormResult } from '../../../src-main/contract/forms.ts'
import type { DocumentSummary } from '../../../src-main/contract/ipc/forms.ts'
import { call, problemOf } from '../../ipc/client.ts'
import { EmptyState } from '../../ui/EmptyState.tsx'
import { DetailPane } from '../../ui/Pane.tsx'
import { ProblemNote } from '../../ui/ProblemNote.tsx'
import { idsOf, isRead } from '../actions.ts'
import { ExportMenu } from '../ExportMenu.tsx'
import { useView } from '../store.ts'
import { ResultsGrid, type ReadForm } from './ResultsGrid.tsx'

/** No template is named by a space. */
const ALL = ' '

export function TableView({ documents }: { documents: DocumentSummary[] }) {
  const read = documents.filter(isRead)
  const templates = [...new Set(read.flatMap(({ template }) => template ?? []))].sort()
  const wanted = useView((view) => view.tableOf)
  const group = templates.find((name) => name === wanted) ?? ALL
  const within = (name: string) => read.filter(({ template }) => name === ALL || template === name)
  const shown = within(group)
  const { forms, problem } = useResults(shown)

  const title = shown.length === 1 ? 'This form' : `These ${shown.length} forms`
  const actions = (
    <Flex align="center" gap="2">
      {templates.length > 0 && (
        <Select.Root size="1" value={group} onValueChange={(tableOf) => useView.setState({ tableOf })}>
          <Select.Trigger aria-label="Forms in the table" />
          <Select.Content position="popper" variant="soft" align="end">
            {[ALL, ...templates].map((name) => (
              <Select.Item
                key={name}
                value={name}
              >{`${name === ALL ? 'All forms' : name} (${within(name).length})`}</Select.Item>
            ))}
          </Select.Content>
        </Select.Root>
      )}
      <ExportMenu scopes={shown.length > 0 ? [{ title, ids: idsOf(shown) }] : []} />
    </Flex>
  )
  return (
    <DetailPane title="Table of results" actions={actions}>
      {problem ? (
        <Box p="5">
          <ProblemNote title="The table cannot be shown" problem={problem} />
        </Box>
      ) : shown.length === 0 ? (
        <EmptyState
          icon={<Table2 />}
          title="Nothing is read yet"
          advice="Each form appears here once it has been read."
        />
      ) : (
        forms && <ResultsGrid forms={forms} />
      )}
    </DetailPane>
  )
}

/** Nothing is edited while the table shows, so during a batch each reading is fetched only once. */
function useResults(documents: DocumentSummary[]): { forms?: ReadForm[]; problem?: Problem } {
  const [fetched] = useState(() => new Map<string, FormResult>())
  const [answer, setAnswer] = useState<ReturnType<typeof useResults>>({})
  const signature = JSON.stringify(documents.map(({ id, revision }) => ({ id, revision })))
  useEffect(() => {
    let isWanted = true
    const wanted = JSON.parse(signature) as ReadingId[]
    const keyOf = ({ id, revision }: ReadingId) => `${id} ${revision}`
    const missing = wanted.filter((reading) => !fetched.has(keyOf(reading)))
    call('forms.results', { ids: missing.map(({ id }) => id) }).then(
      (results) => {
        for (const [index, reading] of missing.entries())
          if (results[index]) fetched.set(keyOf(reading), results[index])
        const forms = wanted.flatMap((reading) => {
          const result = fetched.get(keyOf(reading))
          return result ? { ...reading, result } : []
        })
        if (isWanted) setAnswer({ forms })
      },
      (error) => isWanted && setAnswer({ problem: problemOf(error) }),
    )
    return () => void (isWanted = false)
  }, [signature, fetched])
  return answer
}

type ReadingId = Pick<DocumentSummary, 'id' | 'revision'>
