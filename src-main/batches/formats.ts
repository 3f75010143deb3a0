import { stringify } from 'csv-stringify/sync'
import { kindOf } from '../common/sandbox-kinds.ts'
import { asLines, describeCounts, formatDollars } from '../common/words.ts'
import type { BatchFormat, BatchItemResult, BatchResult, BatchSpending } from '../contract/batches.ts'
import { code, fenced } from '../platform/escape.ts'

const COLUMNS = 'item status result error run_id iterations tokens cost seconds changes outputs'.split(' ')

export function formatResult(result: BatchResult, format: BatchFormat): string {
  if (format === 'json') return `${JSON.stringify(result)}\n`
  return format === 'csv' ? asCsv(result) : asMarkdown(result)
}

/** Excel needs the byte-order mark to take it for UTF-8. */
function asCsv({ items }: BatchResult): string {
  const rows = items.map(({ item, status, result, error, runId, spent, changes, outputs }) => [
    ...[item, status, result, error, runId, spent.iterations, spent.tokens, spent.cost, spent.seconds],
    asLines(changes)
      .map(({ change, name }) => `${change} ${name}`)
      .join('\n'),
    outputs.join('\n'),
  ])
  return stringify([COLUMNS, ...rows], {
    bom: true,
    record_delimiter: 'windows',
    quoted_match: /[\r\n;]/,
    escape_formulas: true,
  })
}

function asMarkdown({ batchId, status, error, task, bot, model, folder, sandbox, spent, counts, items }: BatchResult) {
  const facts = [
    `- Status: ${status} (${describeCounts(counts)})`,
    error && `- Error: ${code(error)}`,
    `- Bot: ${code(bot)} on ${code(model)}`,
    `- Folder: ${code(folder)}`,
    sandbox && `- Ran in: ${kindOf(sandbox).label}`,
    `- Used: ${describeSpending(spent)}`,
  ]
  return `${[`# Batch ${batchId}`, fenced(task), facts.filter(Boolean).join('\n'), ...items.map(section)].join('\n\n')}\n`
}

function section({ item, status, result, error, runId, spent, changes, outputs }: BatchItemResult): string {
  const facts = [
    runId && `- Run ${runId}: ${describeSpending(spent)}`,
    error && `- Error: ${code(error)}`,
    ...asLines(changes, code).map(({ name, change, state }) => `- Change: ${change} ${name} (${state})`),
    ...outputs.map((file) => `- Output: ${code(file)}`),
  ]
  return [`## ${code(item)}: ${status}`, result && fenced(result), facts.filter(Boolean).join('\n')]
    .filter(Boolean)
    .join('\n\n')
}

function describeSpending({ iterations, tokens, cost, seconds }: BatchSpending): string {
  const steps = `${iterations} step${iterations === 1 ? '' : 's'}`
  return `${steps}, ${tokens.toLocaleString('en-US')} tokens, cost ${cost === null ? 'unknown' : formatDollars(cost)}, ${seconds.toFixed(1)} s`
}
