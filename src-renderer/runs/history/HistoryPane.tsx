import { Button, Flex, Text } from '@radix-ui/themes'
import { kindOf } from '../../../src-main/common/sandbox-kinds.ts'
import type { Unreadable } from '../../../src-main/contract/errors.ts'
import type { Conversation } from '../../../src-main/contract/run-history.ts'
import { BatchRow } from '../../batches/BatchRow.tsx'
import pane from '../../ui/Pane.module.css'
import { PickList } from '../../ui/PickList.tsx'
import { ProblemNote } from '../../ui/ProblemNote.tsx'
import { baseName, formatMoment } from '../../ui/format.ts'
import { StatusIcon } from '../RunStatus.tsx'
import { selectBatch, selectRun } from '../store.ts'
import styles from './History.module.css'
import { HistoryFilters } from './HistoryFilters.tsx'
import { clearFilter, type Entry } from './entries.ts'

interface HistoryPaneProps {
  entries?: Entry[]
  unreadable: Unreadable[]
  isFiltered: boolean
  selectedId?: string
  /** Given while there are more. */
  onNearEnd?: () => void
}

export const selectEntry = (entry: Entry) => ('batch' in entry ? selectBatch(entry.id) : selectRun(entry.id))

export function HistoryPane({ entries, unreadable, isFiltered, selectedId, onNearEnd }: HistoryPaneProps) {
  const rows = entries ?? []
  return (
    <section className={pane.list} aria-label="Runs">
      <header className={pane.bar}>
        <h1>Runs</h1>
      </header>
      <HistoryFilters />
      {unreadable.length > 0 && (
        <div className={styles.unreadable} tabIndex={0}>
          <ProblemNote
            title={`${unreadable.length.toLocaleString()} cannot be opened`}
            problem={{
              code: 'unreadable',
              message: unreadable.map(({ problem }) => problem.message).join('\n'),
              hint: unreadable[0]?.problem.hint,
            }}
          />
        </div>
      )}
      {rows.length > 0 && (
        <PickList
          label="History"
          items={rows}
          rowHeight={56}
          selectedIndex={rows.findIndex(({ id }) => id === selectedId)}
          onSelect={selectEntry}
          onNearEnd={onNearEnd}
        >
          {(entry) =>
            'batch' in entry ? <BatchRow batch={entry.batch} /> : <HistoryRow conversation={entry.conversation} />
          }
        </PickList>
      )}
      {entries && isFiltered && rows.length === 0 && (
        <Flex direction="column" align="center" gap="2" p="5">
          <Text color="gray">No runs match.</Text>
          <Button size="1" variant="soft" onClick={clearFilter}>
            Show all runs
          </Button>
        </Flex>
      )}
    </section>
  )
}

function HistoryRow({ conversation }: { conversation: Conversation }) {
  const { task, status, shortfall, waiting, botName, folder, sandbox, pending, startedAt } = conversation
  return (
    <div className={styles.row}>
      <span className={pane.icon}>
        <StatusIcon status={status} shortfall={shortfall} waiting={waiting} />
      </span>
      <span className={pane.title}>{task}</span>
      <span className={pane.detail}>
        {kindOf(sandbox).hasNoSandbox && 'No sandbox · '}
        {pending > 0 && <span className={styles.pending}>{pending.toLocaleString()} to review · </span>}
        {folder ? `${botName} · ${baseName(folder)}` : botName}
      </span>
      <span className={pane.aside}>{formatMoment(startedAt)}</span>
    </div>
  )
}
