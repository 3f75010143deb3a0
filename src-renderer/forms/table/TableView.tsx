import { Box, Flex } from '@radix-ui/themes'
import { Table2 } from 'lucide-react'
import { useMemo } from 'react'
import { tableSheetsOf } from '../../../src-main/contract/form-table.ts'
import type { DocumentSummary } from '../../../src-main/contract/ipc/forms.ts'
import { EmptyState } from '../../ui/EmptyState.tsx'
import { DetailPane } from '../../ui/Pane.tsx'
import { Picker } from '../../ui/Picker.tsx'
import { ProblemNote } from '../../ui/ProblemNote.tsx'
import { idsOf, isRead } from '../actions.ts'
import { ExportMenu } from '../ExportMenu.tsx'
import { SheetPicker } from '../SheetPicker.tsx'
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
  const sheets = useMemo(() => tableSheetsOf(forms?.map(({ result }) => result) ?? []), [forms])
  const wantedSheet = useView((view) => view.sheet)
  const hasFields = shown.some(({ fieldCount }) => fieldCount > 0)
  const sheet = sheets.find(({ name }) => name === wantedSheet) ?? (hasFields ? undefined : sheets[0])

  const title = shown.length === 1 ? 'This form' : `These ${shown.length} forms`
  const actions = (
    <Flex align="center" gap="2">
      <SheetPicker
        sheets={sheets}
        hasFields={hasFields}
        value={sheet?.name}
        onChange={(sheet) => useView.setState({ sheet })}
      />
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
        forms && <ResultsGrid key={sheet?.name} forms={forms} sheet={sheet} />
      )}
    </DetailPane>
  )
}
