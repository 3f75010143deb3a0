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
service.addRule('tables', {
  filter: 'table',
  replacement(content, table) {
    // Mail uses tables to lay out a page.
    if (table.querySelector('table')) return `\n\n${content}\n\n`
    const grid: string[][] = []
    for (const [index, row] of Array.from(table.querySelectorAll('tr')).entries()) {
      for (const cell of Array.from(row.children)) {
        const start = [...(grid[index] ?? []), undefined].findIndex((text) => text === undefined)
        const [across = 1, down = 1] = ['colspan', 'rowspan'].map((name) =>
          Math.min(WIDEST, Number(cell.getAttribute(name)) || 1),
        )
        for (let y = 0; y < down; y++)
          for (let x = 0; x < across; x++)
            (grid[index + y] ??= [])[start + x] = x + y > 0 ? '' : service.turndown(cell as HTMLElement)
      }
    }
    const rows = grid.filter(Boolean)
    const body = rows.some(({ length }) => length > 1) ? tableOf(rows) : paragraphs(rows.flat())
    return `\n\n${paragraphs([table.querySelector('caption')?.textContent, body])}\n\n`
  },
})

export const htmlToMarkdown = (html: string) => service.turndown(html)
