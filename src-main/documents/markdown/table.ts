const cellOf = (text = '') =>
  text
    .trim()
    .replaceAll('|', '\\|')
    .replace(/\s*\n\s*/g, '<br>')

/** The first row is the heading. */
export function tableOf(rows: readonly (readonly (string | undefined)[])[]): string {
  const length = rows.reduce((most, row) => Math.max(most, row.length), 0)
  const [heading, ...body] = rows.map(
    (row) => `| ${Array.from({ length }, (_, index) => cellOf(row[index])).join(' | ')} |`,
  )
  return length === 0 ? '' : [heading, `|${' --- |'.repeat(length)}`, ...body].join('\n')
}

export const paragraphs = (blocks: (string | false | undefined)[]) =>
  blocks.filter((block) => block && block.trim()).join('\n\n')
