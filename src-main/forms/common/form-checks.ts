import { counted } from '../../common/words.ts'
import { isDoubtful, type FormResult, type FormTally } from '../../contract/forms.ts'

/** Starts a warning about a model's help. Any other warning is about the reading itself. */
export const MODEL_WARNING = 'Model: '

export function tallyOf(result: Pick<FormResult, 'fields' | 'unclaimed' | 'warnings'> & Tables): FormTally {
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
export function isAllClear({
  fieldCount,
  tableCount,
  doubtfulCount,
  unclaimedCount,
  warningCount,
}: FormTally): boolean {
  return fieldCount + tableCount > 0 && doubtfulCount + unclaimedCount + warningCount === 0
}

/** Such as "12 fields", "1 table", "3 to check" and "1 warning". */
export function tallyWords({ fieldCount, tableCount, doubtfulCount, unclaimedCount, warningCount }: FormTally) {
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

/** What an export says of the values that no one has looked at. */
export const uncheckedInWords = (count: number) =>
  `${counted(count, 'doubtful value')} ${count === 1 ? 'is' : 'are'} unchecked.`
