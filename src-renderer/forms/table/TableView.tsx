import { Table2 } from 'lucide-react'
import { Box, Flex } from '@radix-ui/themes'
import { useMemo, useState } from 'react'
import type { DocumentSummary } from '../../../src-main/contract/ipc/forms.ts'
import { tableSheetsOf } from '../../../src-main/forms/common/form-table.ts'
import { OTHER_KIND } from '../../../src-main/forms/common/kinds.ts'
import { EmptyState } from '../../ui/EmptyState.tsx'
import { DetailPane } from '../../ui/Pane.tsx'
import { Picker } from '../../ui/Picker.tsx'
import { ProblemNote } from '../../ui/ProblemNote.tsx'
import { QuietButton } from '../../ui/buttons.tsx'
import { ExportMenu } from '../ExportMenu.tsx'
import { SheetPicker } from '../SheetPicker.tsx'
import { isRead, kindsAmong } from '../actions.ts'
import { openDialog, useView } from '../store.ts'
import { ResultsGrid } from './ResultsGrid.tsx'
import { useResults } from './use-results.ts'

/** No template is named by a space. */
const ALL = ' '
/** More are fetched as the end comes into view. */
const AT_A_TIME = 100

export function TableView({ documents }: { documents: DocumentSummary[] }) {
  const byKind = useMemo(() => {
    const read = documents.filter(isRead)
    const kinds = kindsAmong(read)
    const groups = new Map(kinds.map((kind) => [kind, [] as DocumentSummary[]]))
    for (const [index, document] of read.entries()) groups.get(kinds[index] ?? OTHER_KIND)?.push(document)
    return groups
  }, [documents])
  const wanted = useView((view) => view.tableOf)
  const group = wanted !== undefined && byKind.has(wanted) ? wanted : ALL
  const within = (name: string) => byKind.get(name) ?? documents.filter(isRead)
  const shown = within(group)
  const [loaded, setLoaded] = useState(AT_A_TIME)
  const { data: forms, error } = useResults(shown.slice(0, loaded))
  const loadMore = () => forms && forms.length >= loaded && setLoaded(loaded + AT_A_TIME)
  const [first] = shown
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
      {first?.template && group === first.template && (
        <QuietButton size="1" onClick={() => openDialog({ kind: 'columns', template: group })}>
          Columns…
        </QuietButton>
      )}
      {first && !first.template && !first.asked && group !== ALL && group !== OTHER_KIND && (
        <QuietButton size="1" onClick={() => openDialog({ kind: 'save-template', id: first.id })}>
          Make a template…
        </QuietButton>
      )}
      {(byKind.size > 1 || (first && !byKind.has(OTHER_KIND))) && (
        <Picker
          aria-label="Forms in the table"
          size="1"
          style={{ maxWidth: 240 }}
          value={group}
          options={
            new Map(
              [ALL, ...[...byKind.keys()].sort()].map((name) => [
                name,
                `${name === ALL ? 'All forms' : name} (${within(name).length})`,
              ]),
            )
          }
          onChange={(tableOf) => useView.setState({ tableOf })}
        />
      )}
      <ExportMenu scopes={shown.length > 0 ? [{ title, documents: group === ALL ? documents : shown }] : []} />
    </Flex>
  )
  return (
    <DetailPane title="Table of results" actions={actions}>
      {error ? (
        <Box p="5">
          <ProblemNote title="The table cannot be shown" problem={error} />
        </Box>
      ) : shown.length === 0 ? (
        <EmptyState
          icon={<Table2 />}
          title="Nothing is read yet"
          advice="Each form appears here once it has been read."
        />
      ) : (
        forms && <ResultsGrid key={sheet?.name} forms={forms} sheet={sheet} total={shown.length} onNearEnd={loadMore} />
      )}
    </DetailPane>
  )
}
