import { isDoubtful, type FormResult } from './forms.ts'
import { counted } from './words.ts'

/** Starts a warning about a model's help. Any other warning is about the reading itself. */
export const MODEL_WARNING = 'Model: '

/** What a result holds, and how much of it needs a person's look. */
export interface Tally {
  fieldCount: number
  tableCount: number
  /** Fields and cells. */
  doubtfulCount: number
  unclaimedCount: number
  warningCount: number
}

export function tallyOf(result: Pick<FormResult, 'fields' | 'unclaimed' | 'warnings'> & Tables): Tally {
  const { fields, tables = [], unclaimed = [], warnings = [] } = result
  return {
    fieldCount: fields.length,
    tableCount: tables.length,
    doubtfulCount: [...fields, ...cellsOf(result)].filter(isDoubtful).length,
    unclaimedCount: unclaimed.length,
    warningCount: warnings.filter((warning) => !warning.startsWith(MODEL_WARNING)).length,
  }
}

interface Tables {
  tables?: Pick<NonNullable<FormResult['tables']>[number], 'rows'>[]
}

export const cellsOf = ({ tables = [] }: Tables) => tables.flatMap(({ rows }) => rows.flat())

/** The one test for "nothing to check". A document in which nothing was found does not pass it. */
export function isAllClear({ fieldCount, tableCount, doubtfulCount, unclaimedCount, warningCount }: Tally): boolean {
  return fieldCount + tableCount > 0 && doubtfulCount + unclaimedCount + warningCount === 0
}

/** Such as "12 fields", "1 table", "3 to check" and "1 warning". */
export function tallyWords({ fieldCount, tableCount, doubtfulCount, unclaimedCount, warningCount }: Tally) {
  const toCheck = doubtfulCount + unclaimedCount
  const found = [
    ...(fieldCount > 0 ? [counted(fieldCount, 'field')] : []),
    ...(tableCount > 0 ? [counted(tableCount, 'table')] : []),
  ]
  const checks = [
    ...(toCheck > 0 ? [`${toCheck.toLocaleString('en-US')} to check`] : []),
    ...(warningCount > 0 ? [counted(warningCount, 'warning')] : []),
  ]
  return { found: found.join(', ') || 'No fields found', checks: checks.join(', ') }
}
