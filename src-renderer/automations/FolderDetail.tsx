import { Flex, Text } from '@radix-ui/themes'
import { ScanText } from 'lucide-react'
import { useEffect, useState } from 'react'
import type { ShownWatch, WatchedTable } from '../../src-main/contract/automations.ts'
import type { Problem } from '../../src-main/contract/errors.ts'
import type { FormTable } from '../../src-main/contract/form-table.ts'
import { ExportButton, FormatItems, type TableFormat } from '../forms/export-controls.tsx'
import { SheetPicker } from '../forms/SheetPicker.tsx'
import { call, problemOf } from '../ipc/client.ts'
import { useAction } from '../ipc/use-action.ts'
import { QuietButton } from '../ui/buttons.tsx'
import { EmptyState } from '../ui/EmptyState.tsx'
import { baseName, formatCount } from '../ui/format.ts'
import { Menu } from '../ui/Menu.tsx'
import { DetailPane } from '../ui/Pane.tsx'
import { ProblemNote } from '../ui/ProblemNote.tsx'
import styles from './Automations.module.css'
import { DeleteButton, EditButton, PauseButton, usePausing } from './controls.tsx'
import { openDialog, refresh } from './store.ts'

export function FolderDetail({ watch }: { watch: ShownWatch }) {
  const { id, folder, template, paused, read, failed } = watch
  const [table, setTable] = useState<WatchedTable>()
  const [outcome, setOutcome] = useState<{ savedAs?: string; problem?: Problem }>({})
  const [sheetName, setSheetName] = useState<string>()
  const sheet = table?.sheets.find(({ name }) => name === sheetName)
  const pausing = usePausing('folder', watch)
  const retry = useAction(() => call('automations.retry', { id }).then(refresh))

  useEffect(() => {
    let isCurrent = true
    call('automations.table', { id }).then(
      (table) => isCurrent && setTable(table),
      (error) => isCurrent && setOutcome({ problem: problemOf(error) }),
    )
    return () => void (isCurrent = false)
  }, [id, read, failed])

  function exportAs(format: TableFormat) {
    call('automations.export', { id, format }).then(
      (paths) => setOutcome({ savedAs: paths.map(baseName).join(' and ') }),
      (error) => setOutcome({ problem: problemOf(error) }),
    )
  }

  const actions = (
    <>
      <SheetPicker sheets={table?.sheets ?? []} hasFields value={sheet?.name} onChange={setSheetName} />
      <DeleteButton kind="folder" id={id} />
      <EditButton onClick={() => openDialog({ form: 'folder', watch })} />
      <PauseButton paused={paused} onClick={pausing.start} />
      <Menu trigger={<ExportButton disabled={read === 0} />}>
        <FormatItems onPick={exportAs} />
      </Menu>
    </>
  )
  const summary = [
    `${formatCount(read, 'scan')} read with the template “${template}”.`,
    table && table.rows.length > 0 && table.rows.length < read && `The latest ${table.rows.length} are shown.`,
    paused && 'New ones wait while it is paused.',
    outcome.savedAs && `Saved as ${outcome.savedAs}.`,
  ]
  return (
    <DetailPane title={folder} actions={actions}>
      <div className={styles.remarks}>
        <Text color="gray" role="status">
          {summary.filter(Boolean).join(' ')}
        </Text>
        {table && table.toCheck.length > 0 && (
          <Text color="amber" highContrast>
            Add these under Forms to check them: {table.toCheck.join(', ')}.
          </Text>
        )}
        {table?.notices.map((notice) => (
          <Text key={notice} color="gray">
            {notice}
          </Text>
        ))}
        <ProblemNote problem={outcome.problem ?? pausing.problem ?? retry.problem ?? watch.problem} />
        {table?.failures.map(({ file, problem }, index) => (
          <ProblemNote key={index} title={`${file} was not read`} problem={problem} />
        ))}
        {failed > 0 && (
          <Flex>
            <QuietButton size="1" onClick={retry.start}>
              Try {failed === 1 ? 'it' : 'them'} again
            </QuietButton>
          </Flex>
        )}
      </div>
      {read === 0 ? (
        <EmptyState
          icon={<ScanText />}
          title="No rows yet"
          advice="Put a scan in the folder. It is read a few seconds after it has arrived whole."
        />
      ) : (
        table && <Rows table={sheet ?? table} />
      )}
    </DetailPane>
  )
}

function Rows({ table: { columns, rows } }: { table: FormTable }) {
  return (
    <section className={styles.table} aria-label="Table of results" tabIndex={0}>
      <table>
        <thead>
          <tr>
            {columns.map((column, index) => (
              <th key={index}>{column}</th>
            ))}
          </tr>
        </thead>
        <tbody>
          {rows.map((row, index) => (
            <tr key={index}>
              {row.map((cell, index) => (
                <td key={index}>{typeof cell === 'boolean' ? (cell ? 'Yes' : 'No') : cell}</td>
              ))}
            </tr>
          ))}
        </tbody>
      </table>
    </section>
  )
}
