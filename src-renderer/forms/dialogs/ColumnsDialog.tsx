import { Checkbox, Flex, TextField } from '@radix-ui/themes'
import { useQuery } from '@tanstack/react-query'
import { ArrowDown, ArrowUp, Trash2 } from 'lucide-react'
import { useState } from 'react'
import type { DataType, Rules } from '../../../src-main/contract/forms.ts'
import type { TemplateColumn } from '../../../src-main/contract/ipc/forms.ts'
import { call } from '../../ipc/client.ts'
import { refresh } from '../../ipc/queries.ts'
import { ActionDialog } from '../../ui/ActionDialog.tsx'
import { GhostIconButton } from '../../ui/buttons.tsx'
import { Picker } from '../../ui/Picker.tsx'
import { PickList } from '../../ui/PickList.tsx'
import { ProblemNote } from '../../ui/ProblemNote.tsx'
import { templatesQuery } from '../actions.ts'
import { saveAll } from '../editor/drafts.ts'
import { titleOf, TYPE_NAMES } from '../editor/edits.ts'
import { closeDialog, closeProps } from '../store.ts'
import styles from './Dialogs.module.css'

const { boolean, ...TEXT_TYPES } = TYPE_NAMES
const CHECK_NAMES = { none: 'Anything', date: 'A valid date', iban: 'An IBAN', luhn: 'A card number (Luhn)' }

const headingOf = ({ label, name }: TemplateColumn) => label || titleOf(name)

export function ColumnsDialog({ template }: { template: string }) {
  const { data: saved = [], error } = useQuery({
    queryKey: ['formTemplates.columns', template],
    queryFn: () => call('formTemplates.columns', { name: template }),
    gcTime: 0,
  })
  const [edited, setColumns] = useState<TemplateColumn[]>()
  const [index, setIndex] = useState(0)
  const columns = edited ?? saved
  const column = columns[index]
  function move(by: number) {
    if (column) setColumns(columns.toSpliced(index, 1).toSpliced(index + by, 0, column))
    setIndex(index + by)
  }
  function remove() {
    setColumns(columns.toSpliced(index, 1))
    setIndex(Math.min(index, columns.length - 2))
  }
  async function run() {
    await saveAll()
    await call('formTemplates.setColumns', { name: template, columns })
    await refresh(templatesQuery)
    closeDialog()
  }
  return (
    <ActionDialog
      {...closeProps}
      width="680px"
      title={`Columns of “${template}”`}
      description="A change holds for every copy of this form. A value that breaks a rule is doubtful."
      action={{ label: 'Save', disabled: !edited, run }}
    >
      <ProblemNote problem={error} />
      <div className={styles.columns}>
        <PickList
          label="Columns"
          items={columns}
          rowHeight={30}
          selectedIndex={index}
          onSelect={(one) => setIndex(columns.indexOf(one))}
        >
          {(one) => <span className={styles.oneLine}>{headingOf(one)}</span>}
        </PickList>
        {column && (
          <div key={column.name}>
            <Flex gap="3" justify="end">
              <GhostIconButton label="Move up" disabled={index === 0} onClick={() => move(-1)}>
                <ArrowUp />
              </GhostIconButton>
              <GhostIconButton label="Move down" disabled={index === columns.length - 1} onClick={() => move(1)}>
                <ArrowDown />
              </GhostIconButton>
              <GhostIconButton label="Remove this column" disabled={columns.length === 1} onClick={remove}>
                <Trash2 />
              </GhostIconButton>
            </Flex>
            <ColumnForm
              column={column}
              all={columns}
              onChange={(changed) => setColumns(columns.with(index, changed))}
            />
          </div>
        )}
      </div>
    </ActionDialog>
  )
}

function ColumnForm({
  column,
  all,
  onChange,
}: {
  column: TemplateColumn
  all: TemplateColumn[]
  onChange: (column: TemplateColumn) => void
}) {
  const { name, label, expected_data_type: type, rules = {} } = column
  const setRules = (changes: Rules) => onChange({ ...column, rules: { ...rules, ...changes } })
  const isNumber = ({ expected_data_type }: TemplateColumn) => ['currency', 'numeric'].includes(expected_data_type)
  const parts = isNumber(column) ? all.filter((other) => other !== column && isNumber(other)) : []
  const { sum_of = [] } = rules
  return (
    <>
      <label className={styles.labelled}>
        Heading
        <TextField.Root
          value={label}
          placeholder={titleOf(name)}
          onChange={(event) => onChange({ ...column, label: event.target.value })}
        />
      </label>
      <label className={styles.tick}>
        <Checkbox
          checked={rules.required ?? false}
          onCheckedChange={(checked) => setRules({ required: checked === true })}
        />
        Required
      </label>
      {type !== 'boolean' && (
        <>
          <Flex gap="3">
            <label className={`${styles.labelled} ${styles.grow}`}>
              Type
              <Picker<DataType>
                value={type}
                options={TEXT_TYPES}
                onChange={(expected_data_type) => onChange({ ...column, expected_data_type })}
              />
            </label>
            <label className={`${styles.labelled} ${styles.grow}`}>
              Must be
              <Picker
                value={rules.check ?? 'none'}
                options={CHECK_NAMES}
                onChange={(check) => setRules({ check: check === 'none' ? undefined : check })}
              />
            </label>
          </Flex>
          <label className={styles.labelled}>
            Pattern: # is a digit, @ a letter, ? any character and * any text
            <TextField.Root
              value={rules.pattern ?? ''}
              maxLength={100}
              placeholder="Such as INV-#####"
              onChange={(event) => setRules({ pattern: event.target.value })}
            />
          </label>
          <label className={styles.labelled}>
            One of these, with commas between
            <TextField.Root
              defaultValue={rules.one_of?.join(', ')}
              onChange={(event) =>
                setRules({ one_of: event.target.value.split(',').flatMap((choice) => choice.trim() || []) })
              }
            />
          </label>
        </>
      )}
      {parts.length > 0 && (
        <div role="group" aria-label="The sum of" className={styles.labelled}>
          The sum of
          {parts.map((part) => (
            <label key={part.name} className={styles.tick}>
              <Checkbox
                checked={sum_of.includes(part.name)}
                onCheckedChange={(checked) =>
                  setRules({ sum_of: checked ? [...sum_of, part.name] : sum_of.filter((other) => other !== part.name) })
                }
              />
              {headingOf(part)}
            </label>
          ))}
        </div>
      )}
    </>
  )
}
