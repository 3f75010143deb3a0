// A Word file holds only the rules for numbers such as "3.2" or "(b)", by which a contract's clauses are cited.
import type { Archive } from '../office/archive.ts'
import { attribute, childOf, childrenOf, type Element } from '../office/xml.ts'

const ROMAN = { m: 1000, cm: 900, d: 500, cd: 400, c: 100, xc: 90, l: 50, xl: 40, x: 10, ix: 9, v: 5, iv: 4, i: 1 }
const [DEEPEST, LARGEST_IN_LETTERS] = [8, 3999]

/** It stands for one level, since spaces would not outlast the conversion through HTML. */
export const INDENT = '\ufdd0'

export const settingOf = (parent: Element | undefined, name: string) => attribute(childOf(parent, name), 'val')

function roman(number: number): string {
  const [sign, worth] = Object.entries(ROMAN).find(([, worth]) => worth <= number) ?? []
  return sign && worth ? sign + roman(number - worth) : ''
}

export function numeral(number: number, format = ''): string {
  if (format === 'none') return ''
  if (!/Letter|Roman/.test(format) || number < 1 || number > LARGEST_IN_LETTERS)
    return String(number).padStart(format === 'decimalZero' ? 2 : 1, '0')
  const text = format.endsWith('Roman')
    ? roman(number)
    : String.fromCharCode(97 + ((number - 1) % 26)).repeat(Math.ceil(number / 26))
  return format.startsWith('upper') ? text.toUpperCase() : text
}

/** Gives a function that must see the properties of each paragraph in turn. It gives the number, if there is one. */
export function paragraphNumbers(archive: Archive): (properties?: Element) => string | undefined {
  const [numbering, styleSheet] = ['numbering', 'styles'].map((type) =>
    archive.xml(archive.related(archive.main, type)[0]),
  )
  const byId = (parent: Element | undefined, name: string, id: string) =>
    new Map(childrenOf(parent, name).map((one) => [attribute(one, id), one]))
  const styles = byId(styleSheet, 'style', 'styleId')
  const [lists, schemes] = [byId(numbering, 'num', 'numId'), byId(numbering, 'abstractNum', 'abstractNumId')]
  /** Lists of one scheme count on from each other, unless they state a start. */
  const counters = new Map<Element | undefined, (number | undefined)[]>()
  const restarted = new Set<Element>()

  return (properties) => {
    const chain = new Set<Element>()
    let style = styles.get(settingOf(properties, 'pStyle'))
    for (; style && !chain.has(style); style = styles.get(settingOf(style, 'basedOn'))) chain.add(style)
    const inherited = (name: string) =>
      [properties, ...[...chain].map((one) => childOf(one, 'pPr'))]
        .map((one) => settingOf(childOf(one, 'numPr'), name))
        .find(Boolean)
    const list = lists.get(inherited('numId'))
    if (!list) return undefined
    const own = schemes.get(settingOf(list, 'abstractNumId'))
    const link = settingOf(own, 'numStyleLink')
    const scheme = link ? [...schemes.values()].find((one) => settingOf(one, 'styleLink') === link) : own
    const [levels, overrides] = [byId(scheme, 'lvl', 'ilvl'), byId(list, 'lvlOverride', 'ilvl')]
    const levelAt = (depth: number) => childOf(overrides.get(`${depth}`), 'lvl') ?? levels.get(`${depth}`)
    const startAt = (depth: number) =>
      Number(settingOf(overrides.get(`${depth}`), 'startOverride') ?? settingOf(levelAt(depth), 'start') ?? 0)
    const depth = Math.min(DEEPEST, Number(inherited('ilvl')) || 0)
    const [level, override] = [levelAt(depth), overrides.get(`${depth}`)]

    const counts = counters.get(scheme) ?? []
    if (override && childOf(override, 'startOverride') && !restarted.has(override)) {
      restarted.add(override)
      counts[depth] = undefined
    }
    const next = Array.from({ length: DEEPEST + 1 }, (_, at) => {
      if (at === depth) return (counts[at] ?? startAt(at) - 1) + 1
      if (at < depth) return counts[at] ?? startAt(at)
      return depth < Number(settingOf(levelAt(at), 'lvlRestart') ?? at) ? undefined : counts[at]
    })
    counters.set(scheme, next)
    if (settingOf(level, 'numFmt') === 'bullet') return undefined
    const pattern = settingOf(level, 'lvlText') ?? ''
    // A number such as 3.2 shows its depth by itself.
    const indent = INDENT.repeat(pattern.split('%').length === 2 ? depth : 0)
    return `${indent}${pattern}`.replace(/%([1-9])/g, (_, digit: string) => {
      const at = Number(digit) - 1
      return numeral(next[at] ?? startAt(at), childOf(level, 'isLgl') ? '' : settingOf(levelAt(at), 'numFmt'))
    })
  }
}
