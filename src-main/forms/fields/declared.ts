import {
  around,
  chains,
  edgesOf,
  grown,
  heightOf,
  holdsMiddle,
  near,
  TEXT,
  widthOf,
  type Box,
} from '../../documents/geometry.ts'
import type { Layout } from '../../documents/layout/layout.ts'
import { rowsOf } from '../../documents/layout/phrases.ts'
import type { Widget } from '../../documents/open/document.ts'
import type { Blank } from './blank.ts'

/** A widget is a comb when each of its characters has at most this much room. */
const WIDEST_CELL = 3 * TEXT

const pitchOf = (widget: Widget) => widthOf(widget) / (widget.maxLength ?? 0)

/** The fields that a fillable PDF declares. The groups of one number, as in 123-45-6789, make one field. */
export function declaredBlanks(layout: Layout, widgets: readonly Widget[]): Blank[] {
  const hasDash = (gap: Box) =>
    layout.marks.some((mark) => holdsMiddle(gap, mark) && widthOf(mark) > 2 * heightOf(mark))
  const goesOn = (next: Widget, last: Widget) =>
    pitchOf(last) <= WIDEST_CELL &&
    near(pitchOf(next), pitchOf(last), 0.1 * pitchOf(last)) &&
    near(heightOf(next), heightOf(last), 0.2 * TEXT) &&
    near(next.left, last.right, 1.3 * pitchOf(last)) &&
    hasDash({ ...grown(last, 0, -0.3 * heightOf(last)), left: last.right, right: next.left })
  return rowsOf(widgets)
    .flatMap((row) => chains(row, goesOn))
    .flatMap(([first, ...rest]) => (first ? (rest.length > 0 ? joinedWidget(first, rest) : first) : []))
    .map((widget) => ({
      ...edgesOf(widget),
      kind: widget.type === 'boolean' ? 'tick' : 'box',
      certainty: 1,
      written: [],
      widget,
    }))
}

function joinedWidget(first: Widget, rest: Widget[]): Widget {
  const all = [first, ...rest]
  return {
    ...first,
    ...around(all),
    value: all.some(({ value }) => value) ? all.map(({ value }) => value).join('-') : '',
    maxLength: all.reduce((sum, { maxLength = 0 }) => sum + maxLength, rest.length),
  }
}
