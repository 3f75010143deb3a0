import { ScanText } from 'lucide-react'
import { Flex, Text } from '@radix-ui/themes'
import { useState } from 'react'
import { keepPreviousData, useMutation, useQuery } from '@tanstack/react-query'
import type { ShownWatch } from '../../src-main/contract/automations.ts'
import { AUTO_TEMPLATE, type FormTable } from '../../src-main/contract/forms.ts'
import { ExportButton, FormatItems, type TableFormat } from '../forms/ExportMenu.tsx'
import { SheetPicker } from '../forms/SheetPicker.tsx'
import { call } from '../ipc/client.ts'
import { useAction } from '../ipc/use-action.ts'
import { EmptyState } from '../ui/EmptyState.tsx'
import { Menu } from '../ui/Menu.tsx'
import { DetailPane } from '../ui/Pane.tsx'
import { ProblemNote } from '../ui/ProblemNote.tsx'
import { QuietButton } from '../ui/buttons.tsx'
import { baseName, formatCount } from '../ui/format.ts'
import styles from './Automations.module.css'
import { DeleteButton, EditButton, PauseButton, usePauseAction } from './controls.tsx'
import { openDialog, refreshAutomations } from './store.ts'

export function FolderDetail({ watch }: { watch: ShownWatch }) {
  const { id, folder, template, paused, read, failed } = watch
  const { data: table, error } = useQuery({
    queryKey: ['automations.table', id, read, failed],
    queryFn: () => call('automations.table', { id }),
    placeholderData: keepPreviousData,
  })
  const exporting = useMutation({ mutationFn: (format: TableFormat) => call('automations.export', { id, format }) })
  const savedAs = exporting.data?.map(baseName).join(' and ')
  const [sheetName, setSheetName] = useState<string>()
  const sheet = table?.sheets.find(({ name }) => name === sheetName)
  const pausing = usePauseAction('folder', watch)
  const retry = useAction(() => call('automations.retry', { id }).then(refreshAutomations))

  const actions = (
    <>
      <SheetPicker sheets={table?.sheets ?? []} hasFields value={sheet?.name} onChange={setSheetName} />
      <DeleteButton kind="folder" id={id} />
      <EditButton onClick={() => openDialog({ form: 'folder', watch })} />
      <PauseButton paused={paused} onClick={pausing.start} />
      <Menu trigger={<ExportButton disabled={read === 0} />}>
        <FormatItems onPick={exporting.mutate} />
      </Menu>
    </>
  )
  const summary = [
    `${formatCount(read, 'scan')} read with the template ${template === AUTO_TEMPLATE ? 'that fits' : `“${template}”`}.`,
    watch.bot && `Each new file starts the bot “${watch.bot.name}”.`,
    table && table.rows.length > 0 && table.rows.length < read && `The latest ${table.rows.length} are shown.`,
    paused && 'New ones wait while it is paused.',
    savedAs && `Saved as ${savedAs}.`,
  ]
  return (
    <DetailPane title={folder} actions={actions}>
      <div className={styles.remarks}>
        <Text color="gray" role="status">
          {summary.filter(Boolean).join(' ')}
        </Text>
        {table && table.toCheck.length > 0 && (
          <Text color="amber" highContrast>
            Check these under Forms: {table.toCheck.join(', ')}.
          </Text>
        )}
        {table?.notices.map((notice) => (
          <Text key={notice} color="gray">
            {notice}
          </Text>
        ))}
        <ProblemNote problem={exporting.error ?? error ?? pausing.error ?? retry.error ?? watch.problem} />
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
              <th key={index}>{column.replaceAll('_', ' ')}</th>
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
