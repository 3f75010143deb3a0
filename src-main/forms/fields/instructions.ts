// The pages of instructions that come with a form have tables and examples, which look like fields with answers.
import { quantile } from '../../documents/geometry.ts'
import type { Layout } from '../../documents/layout/layout.ts'
import { isProse, isRemark, speaksToReader } from '../pairs/roles.ts'
import { isAdded, type Blank } from './blank.ts'
import { namesAField, wordCount } from './wording.ts'

/** Such a page has this many lines of running text, and this many that speak to its reader. */
const LINES = { prose: 60, instructing: 15 }
/** What is this much larger than the running text may have been typed in. */
const LARGER = 1.15
const SHORT_LABEL = 4

interface Labelled {
  blank: Blank
  printed: string
}

/** The blanks that seem to hold only such a page's print. One place that plainly asks for something makes it a form. */
export function examplesAmong({ lines }: Layout, all: Labelled[]): Blank[] {
  const sizes = lines.filter(({ text }) => isProse(text)).map(({ size }) => size)
  const isInstructions =
    sizes.length >= LINES.prose &&
    lines.filter(({ text }) => speaksToReader(text)).length >= LINES.instructing &&
    all.every(
      ({ blank: { kind, widget }, printed }) => kind === 'text' || (kind === 'box' && !widget && !namesAField(printed)),
    )
  if (!isInstructions) return []
  const largest = LARGER * quantile(sizes, 0.5)
  const isField = ({ blank: { kind, written }, printed }: Labelled) =>
    (kind === 'text' && wordCount(printed) <= SHORT_LABEL && !isRemark(printed)) ||
    written.some((line) => isAdded(line) || line.size > largest)
  return all.filter((one) => !isField(one)).map(({ blank }) => blank)
}
