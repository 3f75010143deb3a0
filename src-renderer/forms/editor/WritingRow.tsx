import { Badge, Button } from '@radix-ui/themes'
import { ListX } from 'lucide-react'
import { memo } from 'react'
import { useStore } from 'zustand'
import { GhostIconButton, QuietButton } from '../../ui/buttons.tsx'
import type { Writing } from './content.ts'
import { Crop } from './Crop.tsx'
import { select, type Draft } from './drafts.ts'
import { dismissAllWriting, makeField, removeItem } from './edits.ts'
import { ROW_HEIGHT } from './FieldRow.tsx'
import styles from './FieldTable.module.css'
import { useFocusRequest } from './selection.ts'

interface WritingRowProps {
  draft: Draft
  writing: Writing
  index: number
  isSelected: boolean
  isTabStop: boolean
}

/** Writing that no field took, in the list of fields. */
export const WritingRow = memo(function WritingRow({ draft, writing, index, isSelected, isTabStop }: WritingRowProps) {
  const { id, pages } = draft.getState()
  const { key, text, page } = writing
  const count = useStore(draft, ({ unclaimed }) => unclaimed.length)
  const make = useFocusRequest<HTMLButtonElement>(draft, key, 'value')
  const shown = text ? `“${text}”` : 'A mark'
  const tabIndex = isTabStop ? 0 : -1
  const choose = () => draft.getState().selected !== key && select(draft, key)
  return (
    <div
      role="row"
      className={styles.row}
      style={{ top: index * ROW_HEIGHT, height: ROW_HEIGHT }}
      aria-label={`In no field: ${shown}`}
      aria-rowindex={index + 1}
      aria-current={isSelected}
      data-unclaimed
      onFocus={choose}
      // Before a button's own click, which selects something else.
      onClickCapture={choose}
    >
      <div role="cell" className={styles.heading}>
        <span className={styles.writing} title={text}>
          {shown}
        </span>
        {pages.length > 1 && <span className={styles.page}>p. {page}</span>}
        <Badge color="pink" highContrast title="This is written on the page, and no field or table took it">
          In no field
        </Badge>
      </div>
      <div role="cell">
        <Crop id={id} of={writing} page={pages[page - 1]} />
      </div>
      <div role="cell" className={styles.choices}>
        <Button
          ref={make}
          size="1"
          variant="soft"
          highContrast
          data-column="value"
          tabIndex={tabIndex}
          onClick={() => makeField(draft, writing)}
        >
          Make a field
        </Button>
        <QuietButton
          size="1"
          data-column="value"
          tabIndex={tabIndex}
          onClick={() => removeItem(draft, writing, 'value')}
        >
          Dismiss
        </QuietButton>
      </div>
      {isSelected && count > 1 && (
        <div role="cell" className={styles.tools}>
          <GhostIconButton label={`Dismiss all ${count} that are in no field`} onClick={() => dismissAllWriting(draft)}>
            <ListX />
          </GhostIconButton>
        </div>
      )}
    </div>
  )
})
