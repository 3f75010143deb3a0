import { Button, DropdownMenu } from '@radix-ui/themes'
import { Check, ChevronDown, ChevronUp, Plus, Table2, Trash2 } from 'lucide-react'
import { useState, type ComponentProps } from 'react'
import { useStore } from 'zustand'
import { isDoubtful } from '../../../src-main/contract/forms.ts'
import { GhostIconButton } from '../../ui/buttons.tsx'
import { formatCount } from '../../ui/format.ts'
import { MoreMenu } from '../../ui/Menu.tsx'
import { Picker } from '../../ui/Picker.tsx'
import type { Grid, NormalizedValues } from './content.ts'
import { Crop } from './Crop.tsx'
import { select, type Draft } from './drafts.ts'
import editor from './Editor.module.css'
import { Confidence, Normalized } from './FieldRow.tsx'
import { addRow, confirmCell, removeRow, removeTable } from './table-edits.ts'
import { positionIn, TableGrid } from './TableGrid.tsx'
import styles from './TablePane.module.css'

const doubtfulIn = ({ rows }: Grid) => rows.flat().filter(isDoubtful)

function describe(table: Grid): string {
  const doubtful = doubtfulIn(table).length
  return `${formatCount(table.rows.length, 'row')}${doubtful > 0 ? ` · ${doubtful} to check` : ''}`
}

/** The tables of a document, one at a time, under its page and its fields. */
export function TablePane({ draft, normalized }: { draft: Draft; normalized: NormalizedValues }) {
  const tables = useStore(draft, (state) => state.tables)
  const table = useStore(draft, (state) => state.tables.find(({ key }) => key === state.table) ?? state.tables[0])
  const selected = useStore(draft, (state) => state.selected)
  const [foldedAt, setFoldedAt] = useState<{ selected?: number }>()
  if (!table) return null
  const { id, pages } = draft.getState()
  const position = positionIn(table, selected)
  const cell = position && table.rows[position.row]?.[position.column]
  // Selecting a cell on the page unfolds the grid.
  if (foldedAt && position && foldedAt.selected !== selected) setFoldedAt(undefined)

  function show(key: string) {
    const chosen = tables.find((other) => String(other.key) === key)
    if (chosen) select(draft, (doubtfulIn(chosen)[0] ?? chosen.rows[0]?.[0] ?? chosen.columns[0])?.key)
  }
  const titles = tables.map((other, index): [string, string] => {
    const page = pages.length > 1 ? `, p. ${other.page}` : ''
    return [String(other.key), `Table ${index + 1} of ${tables.length}${page} · ${describe(other)}`]
  })

  return (
    <section className={styles.pane} aria-label="Table">
      <div className={editor.toolbar}>
        <Table2 />
        {tables.length > 1 ? (
          <Picker
            aria-label="Table shown"
            size="1"
            value={String(table.key)}
            options={new Map(titles)}
            onChange={show}
          />
        ) : (
          <span>
            <strong>Table</strong> · {describe(table)}
          </span>
        )}
        <div className={styles.selected}>
          {cell && !foldedAt && (
            <>
              <Crop id={id} of={cell} page={pages[cell.page - 1]} />
              <Normalized value={cell.value} normalized={normalized.get(cell.key)} />
              <Confidence row={cell} />
              {isDoubtful(cell) && (
                <GhostIconButton
                  label="Accept this cell"
                  onClick={() => {
                    confirmCell(draft, cell)
                    select(draft, cell.key, 'value')
                  }}
                >
                  <Check />
                </GhostIconButton>
              )}
            </>
          )}
        </div>
        <TextButton
          title="Add a row under the selected one"
          onClick={() => addRow(draft, table, cell ? position.row : table.rows.length - 1)}
        >
          <Plus /> Add row
        </TextButton>
        <TextButton disabled={!cell} onClick={() => position && removeRow(draft, table, position.row, position.column)}>
          <Trash2 /> Delete row
        </TextButton>
        <MoreMenu variant="ghost" aria-label="More for this table">
          <DropdownMenu.Item color="red" onSelect={() => removeTable(draft, table)}>
            Delete this table
          </DropdownMenu.Item>
        </MoreMenu>
        <GhostIconButton
          label={foldedAt ? 'Show the table' : 'Hide the table'}
          onClick={() => setFoldedAt(foldedAt ? undefined : { selected })}
        >
          {foldedAt ? <ChevronUp /> : <ChevronDown />}
        </GhostIconButton>
      </div>
      {!foldedAt && <TableGrid key={table.key} draft={draft} table={table} selected={selected} />}
    </section>
  )
}

function TextButton(props: ComponentProps<typeof Button>) {
  return <Button size="1" variant="ghost" color="gray" highContrast {...props} />
}
