import { Check, Move, Sparkles, Trash2 } from 'lucide-react'
import { Badge } from '@radix-ui/themes'
import { memo, useState } from 'react'
import { isDoubtful, type DataType } from '../../../src-main/contract/forms.ts'
import { GhostIconButton } from '../../ui/buttons.tsx'
import { Crop } from './Crop.tsx'
import styles from './FieldTable.module.css'
import { onOneLine, withLineBreaks, type Row } from './content.ts'
import { select, type Draft } from './drafts.ts'
import { confirmValue, editsColumns, removeItem, rename, setType, setValue, titleOf, TYPE_NAMES } from './edits.ts'
import { useFocusRequest } from './selection.ts'

export const ROW_HEIGHT = 72

interface ControlProps {
  draft: Draft
  row: Row
  tabIndex: number
}

interface FieldRowProps extends Omit<ControlProps, 'tabIndex'> {
  index: number
  isSelected: boolean
  /** Tab goes through one row, and the arrow keys between rows. */
  isTabStop: boolean
  normalized?: string
}

export const FieldRow = memo(function FieldRow(props: FieldRowProps) {
  const { draft, row, index, isSelected, isTabStop, normalized } = props
  const { id, pages } = draft.getState()
  const tabIndex = isTabStop ? 0 : -1
  const choose = () => !isSelected && draft.getState().selected !== row.key && select(draft, row.key)
  function accept() {
    confirmValue(draft, row)
    select(draft, row.key, 'value')
  }
  return (
    <div
      role="row"
      className={styles.row}
      style={{ top: index * ROW_HEIGHT, height: ROW_HEIGHT }}
      aria-label={titleOf(row.name)}
      aria-rowindex={index + 1}
      aria-current={isSelected}
      data-doubtful={isDoubtful(row) || undefined}
      onFocus={choose}
      onClick={choose}
    >
      <div role="cell" className={styles.heading}>
        <NameInput draft={draft} row={row} tabIndex={tabIndex} />
        <Normalized value={row.value} normalized={normalized} />
        {pages.length > 1 && <span className={styles.page}>p. {row.page}</span>}
        <select
          aria-label="Type"
          tabIndex={tabIndex}
          value={row.expected_data_type}
          onChange={(event) => editsColumns(draft, row) || setType(draft, row, event.target.value as DataType)}
        >
          {Object.entries(TYPE_NAMES).map(([type, name]) => (
            <option key={type} value={type}>
              {name}
            </option>
          ))}
        </select>
        <Confidence row={row} />
      </div>
      <div role="cell">
        <Crop id={id} of={row} page={pages[row.page - 1]} />
      </div>
      <div role="cell" className={styles.valueCell}>
        <ValueInput draft={draft} row={row} tabIndex={tabIndex} />
        {(isDoubtful(row) || row.read_by === 'model') && (
          <GhostIconButton label="Accept this value" tabIndex={tabIndex} onClick={accept}>
            <Check />
          </GhostIconButton>
        )}
      </div>
      {isSelected && (
        <div role="cell" className={styles.tools}>
          <GhostIconButton label="Move or resize its box" onClick={() => select(draft, row.key, 'box')}>
            <Move />
          </GhostIconButton>
          <GhostIconButton label="Delete this field" onClick={() => removeItem(draft, row, 'value')}>
            <Trash2 />
          </GhostIconButton>
        </div>
      )}
    </div>
  )
})

function NameInput({ draft, row, tabIndex }: ControlProps) {
  const input = useFocusRequest<HTMLInputElement>(draft, row.key, 'name')
  // The name is tidied and made unique at each key, which must not disturb what is being typed.
  const [typed, setTyped] = useState<{ text: string; name: string }>()
  return (
    <input
      ref={input}
      className={styles.name}
      aria-label="Name"
      title={row.label}
      data-column="name"
      tabIndex={tabIndex}
      value={typed?.name === row.name ? typed.text : titleOf(row.name)}
      onChange={({ target: { value } }) =>
        editsColumns(draft, row) || setTyped({ text: value, name: rename(draft, row, value) })
      }
      onBlur={() => setTyped(undefined)}
    />
  )
}

function ValueInput({ draft, row, tabIndex }: ControlProps) {
  const input = useFocusRequest<HTMLInputElement>(draft, row.key, 'value')
  const shared = { ref: input, tabIndex, 'aria-label': 'Value', 'data-column': 'value' }
  if (typeof row.value === 'string') {
    return (
      <input
        {...shared}
        className={styles.value}
        placeholder="Empty"
        title={row.value}
        value={onOneLine(row.value)}
        onChange={(event) => setValue(draft, row, withLineBreaks(event.target.value))}
      />
    )
  }
  return (
    <label className={styles.tick}>
      <input
        {...shared}
        type="checkbox"
        checked={row.value}
        onChange={(event) => setValue(draft, row, event.target.checked)}
      />
      {row.value ? 'Ticked' : 'Not ticked'}
    </label>
  )
}

export function Normalized({ value, normalized }: Pick<Row, 'value' | 'normalized'>) {
  if (normalized === undefined || normalized === value) return null
  return (
    <span className={styles.page} title="The value in its standard form, as JSON exports give it">
      = {normalized}
    </span>
  )
}

export function Confidence({ row }: { row: Pick<Row, 'confidence' | 'read_by' | 'fault'> }) {
  if (row.fault) {
    return (
      <Badge color="amber" highContrast title={row.fault}>
        Breaks a rule
      </Badge>
    )
  }
  if (row.read_by === 'user') {
    return (
      <Badge color="green" highContrast title="You typed or accepted this value">
        Checked
      </Badge>
    )
  }
  if (row.read_by === 'model') {
    return (
      <Badge color="violet" highContrast title="A model read this value. Compare it with the page">
        <Sparkles /> Model
      </Badge>
    )
  }
  const percent = `${Math.floor(row.confidence)}%`
  const title = `The reader is ${percent} sure`
  return isDoubtful(row) ? (
    <Badge color="amber" highContrast title={title}>
      {percent}
    </Badge>
  ) : (
    <span className={styles.sure} title={title}>
      {percent}
    </span>
  )
}
