import TurndownService from 'turndown'
import { paragraphs, tableOf } from './table.ts'

/** More than any page has room for. */
const WIDEST = 100

const service = new TurndownService({ headingStyle: 'atx', bulletListMarker: '-', codeBlockStyle: 'fenced' })
// A model reads "1\. a\_b" less well than the text as it was written.
service.escape = (text) => text
service.remove(['style', 'script', 'title'])
service.addRule('pictures', {
  filter: 'img',
  replacement: (_, image) => `[Picture${image.getAttribute('alt')?.replace(/^./s, ': $&') ?? ''}]`,
})
service.addRule('struck', { filter: ['s', 'del'], replacement: (text) => `~~${text}~~` })
// Or 10² would read as 102. The marks of footnotes have their own brackets.
service.addRule('raised', { filter: 'sup', replacement: (text) => text.replace(/^[-−+]?\d/, '^$&') })
service.addRule('boxes', {
  filter: (node) => node.nodeName === 'INPUT' && node.getAttribute('type') === 'checkbox',
  replacement: (_, box) => (box.hasAttribute('checked') ? '☒' : '☐'),
})
service.addRule('anchors', {
  filter: (node) => node.nodeName === 'A' && !/^(https?|mailto):/i.test(node.getAttribute('href') ?? ''),
  replacement: (text) => text.replace('↑', ''),
})
/** Kept as each is converted, since converting it again for every table around it would take ever longer. */
const cellTexts = new WeakMap<object, string>()
service.addRule('cells', {
  filter: ['td', 'th'],
  replacement(content, cell) {
    cellTexts.set(cell, content.trim())
    return ''
  },
})
service.addRule('tables', {
  filter: 'table',
  replacement(loose, table) {
    const grid: string[][] = []
    const ownRows = Array.from(table.querySelectorAll('tr')).filter((row) => row.closest('table') === table)
    for (const [index, row] of ownRows.entries()) {
      for (const cell of Array.from(row.children)) {
        const start = [...(grid[index] ?? []), undefined].findIndex((text) => text === undefined)
        const [across = 1, down = 1] = ['colspan', 'rowspan'].map((name) =>
          Math.min(WIDEST, Number(cell.getAttribute(name)) || 1),
        )
        for (let y = 0; y < down; y++)
          for (let x = 0; x < across; x++)
            (grid[index + y] ??= [])[start + x] = x + y > 0 ? '' : (cellTexts.get(cell) ?? '')
      }
    }
    const rows = grid.filter(Boolean)
    // Mail lays out a page with tables within tables, whose rows seldom have two things to say.
    const isGrid = table.querySelector('table')
      ? rows.filter((row) => row.filter(Boolean).length > 1).length > 1
      : rows.some(({ length }) => length > 1)
    return `\n\n${paragraphs([loose.trim(), isGrid ? tableOf(rows) : paragraphs(rows.flat())])}\n\n`
  },
})

export const htmlToMarkdown = (html: string) => service.turndown(html)
