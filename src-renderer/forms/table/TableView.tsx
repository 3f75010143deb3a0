import { Box, Flex } from '@radix-ui/themes'
import { Table2 } from 'lucide-react'
import type { DocumentSummary } from '../../../src-main/contract/ipc/forms.ts'
import { EmptyState } from '../../ui/EmptyState.tsx'
import { DetailPane } from '../../ui/Pane.tsx'
import { Picker } from '../../ui/Picker.tsx'
import { ProblemNote } from '../../ui/ProblemNote.tsx'
import { idsOf, isRead } from '../actions.ts'
import { ExportMenu } from '../ExportMenu.tsx'
import { useView } from '../store.ts'
import { ResultsGrid } from './ResultsGrid.tsx'
import { useResults } from './use-results.ts'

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
        <Picker
          aria-label="Forms in the table"
          size="1"
          value={group}
          options={
            new Map(
              [ALL, ...templates].map((name) => [
                name,
                `${name === ALL ? 'All forms' : name} (${within(name).length})`,
              ]),
            )
          }
          onChange={(tableOf) => useView.setState({ tableOf })}
        />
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
