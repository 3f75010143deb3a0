import { readFileSync } from 'node:fs'
import { createRequire } from 'node:module'
import { initSync, Model } from '@ironcalc/wasm'
import { orUndefined } from '../../contract/errors.ts'
import { nameOf, rangeOf } from './references.ts'
import type { Cell, Sheet, Value, Workbook } from './workbook.ts'
import { attribute, descendants, textIn } from './xml.ts'

const [NUMBER, LOGICAL, ERROR] = [1, 4, 16]
/** It gives a value only as text, so it is made to show every digit. */
const EXACT = '0.00000000000000E+00'

/** What the calculator says where it cannot work a formula out. Excel may well be able to. */
export const isUnknown = (value?: Value) =>
  typeof value === 'object' && !/^#(DIV\/0!|N\/A|NUM!|REF!|VALUE!)$/.test(value.error)

const MOST_IN_ARRAY = 100_000

/** The cells whose values come from a formula, each with the cell that holds it. */
export function resultsIn({ cells }: Sheet): Map<Cell, Cell> {
  const results = new Map<Cell, Cell>()
  for (const cell of cells.values()) {
    if (!cell.formula) continue
    const { width, height } = sizeOf(cell)
    for (let index = 0; index < width * height; index++) {
      const one = cells.get(
        nameOf({ row: cell.row + Math.floor(index / width), column: cell.column + (index % width) }),
      )
      if (one) results.set(one, cell)
    }
  }
  return results
}

function sizeOf(cell: Cell): { width: number; height: number } {
  const [first = cell, last = cell] = rangeOf(cell.array) ?? []
  const [width, height] = [last.column - first.column + 1, last.row - first.row + 1]
  return width * height > MOST_IN_ARRAY ? { width: 1, height: 1 } : { width, height }
}

interface Options {
  /** All other cells count as empty. */
  only?: Set<Cell>
  /** These formulas are taken at their stored values. */
  fixed?: Set<Cell>
}

/** The values of all formulas, as IronCalc works them out. */
export function calculate({ sheets, root }: Workbook, { only, fixed }: Options = {}): Map<Cell, Value> {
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
    const formulas: { sheet: number; cell: Cell }[] = []
    for (const [sheet, one] of sheets.entries()) {
      const results = resultsIn(one)
      for (const cell of one.cells.values()) {
        if (only?.has(cell) === false) continue
        const { row, column, formula, value, array, isEdited } = cell
        const holder = results.get(cell)
        if (!holder || fixed?.has(holder)) {
          const input = typeof value === 'string' ? `'${value}` : typeof value === 'object' ? value.error : value
          if (input !== undefined) model.setUserInput(sheet, row, column, String(input))
          continue
        }
        formulas.push({ sheet, cell })
        if (holder !== cell) continue
        const { width, height } = sizeOf(cell)
        if (array && !isEdited) model.setUserArrayFormula(sheet, row, column, width, height, `=${formula}`)
        // Without the brackets, it would stop at the × of A1×2 and pass over the rest.
        else model.setUserInput(sheet, row, column, isEdited ? `=(${formula})` : `=${formula}`)
      }
    }
    for (const {
      sheet,
      cell: { row, column },
    } of formulas)
      model.updateRangeStyle({ sheet, row, column, width: 1, height: 1 }, 'num_fmt', EXACT)
    model.resumeEvaluation()
    model.evaluate()
    return new Map(
      formulas.map(({ sheet, cell }): [Cell, Value] => {
        const shape = cell.isEdited && model.getCellArrayStructure(sheet, cell.row, cell.column)
        if (typeof shape === 'object' && 'DynamicAnchor' in shape && shape.DynamicAnchor.some((size) => size > 1))
          return [cell, { error: '#SPILL!' }]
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
