import type { RunEvent } from './run-events.ts'

/** What left the sandbox during a run, and where it went. */
export interface Receipt {
  models: { model: string; service?: string; requests: number; tokens: number; bytes: number; pictures: number }[]
  contacted: { host: string; sent: number; received: number }[]
  refused: { host: string; reason: string }[]
  /** MCP servers, extensions and external tools. */
  outside: { name: string; calls: number }[]
  /** The other computer that the sandbox was on. */
  remote?: string
  secretsUsed: string[]
  secretsWithheld: string[]
}

export const emptyReceipt: Receipt = {
  ...{ models: [], contacted: [], refused: [], outside: [] },
  ...{ secretsUsed: [], secretsWithheld: [] },
}

/** Adds the numbers of `added` to the row that has its texts. */
function sum<Row extends Record<string, string | number | undefined>>(rows: Row[], added: Row): Row[] {
  const entries = Object.entries(added)
  const at = rows.findIndex((row) => entries.every(([key, value]) => typeof value === 'number' || row[key] === value))
  if (at < 0) return [...rows, added]
  const sums = entries.map(([key, value]) => [key, typeof value === 'number' ? value + Number(rows[at]?.[key]) : value])
  return rows.with(at, Object.fromEntries(sums) as Row)
}

/** `bot` is the one at work. */
export function addToReceipt(receipt: Receipt, event: RunEvent, bot?: { model: string; service?: string }): Receipt {
  const toModel = (counts: Partial<Receipt['models'][number]>) => {
    const none = { model: bot?.model ?? '', service: bot?.service, requests: 0, tokens: 0, bytes: 0, pictures: 0 }
    return { ...receipt, models: sum(receipt.models, { ...none, ...counts }) }
  }
  switch (event.type) {
    case 'run.started':
      return { ...receipt, secretsUsed: event.setup.secrets ?? [] }
    case 'sandbox.chosen':
      return { ...receipt, remote: event.remote }
    case 'reply.started':
    case 'summary.started':
      return toModel({ requests: 1, bytes: event.bytes ?? 0, pictures: event.pictures ?? 0 })
    case 'reply.finished':
    case 'reply.failed':
    case 'summary.finished':
      return toModel({ tokens: event.usage?.inputTokens ?? 0 })
    case 'host.contacted': {
      const { host, sent, received } = event
      return { ...receipt, contacted: sum(receipt.contacted, { host, sent, received }) }
    }
    case 'host.refused':
      return { ...receipt, refused: sum(receipt.refused, { host: event.host, reason: event.text }) }
    case 'call.started':
      return event.outside ? { ...receipt, outside: sum(receipt.outside, { name: event.outside, calls: 1 }) } : receipt
    case 'notice':
      return event.withheld ? { ...receipt, secretsWithheld: [...receipt.secretsWithheld, ...event.withheld] } : receipt
    default:
      return receipt
  }
}
