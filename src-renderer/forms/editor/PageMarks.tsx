import { useRef, type ComponentProps } from 'react'
import { useStore } from 'zustand'
import { flatSize, rectOf } from '../../../src-main/documents/common/flat-page.ts'
import { isDoubtful, type FieldBox, type FormPage } from '../../../src-main/contract/forms.ts'
import { select, type Draft } from './drafts.ts'
import { makeField } from './edits.ts'
import { placed } from './FieldBox.tsx'
import styles from './PageView.module.css'
import { useInView } from './selection.ts'
import { cellName } from './table-edits.ts'

/** The boxes that cannot be moved: the cells of tables, and writing that no field took. */
export function PageMarks({ draft, number, page }: { draft: Draft; number: number; page: FormPage }) {
  const tables = useStore(draft, (state) => state.tables)
  const unclaimed = useStore(draft, (state) => state.unclaimed)
  const selected = useStore(draft, (state) => state.selected)
  const cells = tables.flatMap((table) =>
    table.rows.flatMap((cells, row) =>
      cells.flatMap((cell, column) => (cell.page === number ? { cell, name: cellName(table, row, column) } : [])),
    ),
  )
  return (
    <>
      {cells.map(({ cell, name }) => (
        <Mark
          key={cell.key}
          box={cell.box}
          page={page}
          isSelected={cell.key === selected}
          aria-label={`Box of ${name}`}
          title={name}
          data-doubtful={isDoubtful(cell) || undefined}
          onClick={() => select(draft, cell.key, 'value')}
        />
      ))}
      {unclaimed
        .filter((writing) => writing.page === number)
        .map((writing) => (
          <Mark
            key={writing.key}
            box={writing.box}
            page={page}
            isSelected={writing.key === selected}
            aria-label={`Make a field of ${writing.text ? `“${writing.text}”` : 'this mark'}`}
            title="No field took this. Click to make it a field"
            data-unclaimed
            onClick={() => makeField(draft, writing)}
          />
        ))}
    </>
  )
}

interface MarkProps extends ComponentProps<'button'> {
  box: FieldBox
  page: FormPage
  isSelected: boolean
}

/** The keyboard reaches what it stands for in the list or the grid, so it takes no Tab stop. */
function Mark({ box, page, isSelected, ...rest }: MarkProps) {
  const button = useRef<HTMLButtonElement>(null)
  useInView(button, isSelected, box)
  return (
    <button
      ref={button}
      className={styles.box}
      style={placed(rectOf(box, page), flatSize(page))}
      aria-current={isSelected}
      data-selected={isSelected || undefined}
      data-fixed
      tabIndex={-1}
      {...rest}
    />
  )
}
