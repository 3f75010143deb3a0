import { headline } from '../../src-main/common/words.ts'
import { COLUMNS_BEFORE_HEADINGS } from '../../src-main/forms/common/form-table.ts'
import { Picker } from '../ui/Picker.tsx'

const FIELDS = 'Fields'
const HEADINGS_LENGTH = 32

interface SheetPickerProps {
  sheets: { name: string; columns: string[] }[]
  hasFields: boolean
  /** A sheet's name, or nothing for the fields. */
  value?: string
  onChange: (sheet?: string) => void
}

/** Chooses among the sheets that a workbook of these forms would have. */
export function SheetPicker({ sheets, hasFields, value, onChange }: SheetPickerProps) {
  if (sheets.length === 0) return null
  const options = new Map(hasFields ? [[FIELDS, FIELDS]] : [])
  for (const { name, columns } of sheets) {
    const headings = columns.slice(COLUMNS_BEFORE_HEADINGS).join(', ')
    options.set(name, `${name}: ${headline(headings, HEADINGS_LENGTH)}${headings.length > HEADINGS_LENGTH ? '…' : ''}`)
  }
  return (
    <Picker
      aria-label="Sheet"
      size="1"
      value={value ?? FIELDS}
      options={options}
      onChange={(name) => onChange(name === FIELDS ? undefined : name)}
    />
  )
}
