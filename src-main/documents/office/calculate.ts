import { readFileSync } from 'node:fs'
import { createRequire } from 'node:module'
import { initSync, Model } from '@ironcalc/wasm'
import { orUndefined } from '../../contract/errors.ts'
import type { Cell, Value, Workbook } from './workbook.ts'
import { attribute, descendants, textIn } from './xml.ts'

const [NUMBER, LOGICAL, ERROR] = [1, 4, 16]
/** It gives a value only as text, so it is made to show every digit. */
const EXACT = '0.00000000000000E+00'

/** What the calculator says where it cannot work a formula out. Excel may well be able to. */
export const isUnknown = (value?: Value) =>
  typeof value === 'object' && !/^#(DIV\/0!|N\/A|NUM!|REF!|VALUE!)$/.test(value.error)

/** The values of all formulas, as IronCalc works them out. */
export function calculate({ sheets, root }: Workbook): Map<Cell, Value> {
  initSync({ module: readFileSync(createRequire(import.meta.url).resolve('@ironcalc/wasm/wasm_bg.wasm')) })
  const model = new Model('Workbook', 'en', 'UTC', 'en')
  try {
    model.pauseEvaluation()
    for (const [index, { name }] of sheets.entries()) {
      if (index > 0) model.newSheet()
      orUndefined(() => model.renameSheet(index, name))
    }
    for (const name of descendants(root, 'definedName')) {
      const scope = attribute(name, 'localSheetId')
      orUndefined(() =>
        model.newDefinedName(attribute(name, 'name') ?? '', scope ? Number(scope) : undefined, textIn(name)),
      )
    }
    const all = sheets.flatMap(({ cells }, sheet) => Array.from(cells.values(), (cell) => ({ sheet, cell })))
    for (const {
      sheet,
      cell: { row, column, formula, value },
    } of all) {
      const input = formula
        ? `=${formula}`
        : typeof value === 'string'
          ? `'${value}`
          : typeof value === 'object'
            ? value.error
            : value
      if (input !== undefined) model.setUserInput(sheet, row, column, String(input))
    }
    const formulas = all.filter(({ cell }) => cell.formula)
    for (const {
      sheet,
      cell: { row, column },
    } of formulas)
      model.updateRangeStyle({ sheet, row, column, width: 1, height: 1 }, 'num_fmt', EXACT)
    model.resumeEvaluation()
    model.evaluate()
    return new Map(
      formulas.map(({ sheet, cell }): [Cell, Value] => {
        const [type, text] = [
          model.getCellType(sheet, cell.row, cell.column),
          model.getFormattedCellValue(sheet, cell.row, cell.column),
        ]
        return [
          cell,
          type === NUMBER ? Number(text) : type === LOGICAL ? text === 'TRUE' : type === ERROR ? { error: text } : text,
        ]
      }),
    )
  } finally {
    model.free()
  }
}

export function isSame(a?: Value, b?: Value): boolean {
  if (typeof a === 'number' && typeof b === 'number') return Math.abs(a - b) <= 1e-12 * Math.max(1, Math.abs(a))
  return JSON.stringify(a) === JSON.stringify(b)
}
