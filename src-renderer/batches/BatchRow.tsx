import { kindOf } from '../../src-main/common/sandbox-kinds.ts'
import { totalOf, type BatchSummary } from '../../src-main/contract/batches.ts'
import { StatusIcon } from '../runs/RunStatus.tsx'
import history from '../runs/history/History.module.css'
import pane from '../ui/Pane.module.css'
import { formatMoment } from '../ui/format.ts'

export function BatchRow({ batch: { task, status, counts, botName, createdAt, sandbox } }: { batch: BatchSummary }) {
  return (
    <div className={history.row}>
      <span className={pane.icon}>
        <StatusIcon status={status} />
      </span>
      <span className={pane.title}>{task}</span>
      <span className={pane.detail}>
        {kindOf(sandbox).hasNoSandbox && 'No sandbox · '}
        Batch · {counts.done.toLocaleString()} of {totalOf(counts).toLocaleString()} · {botName}
      </span>
      <span className={pane.aside}>{formatMoment(createdAt)}</span>
    </div>
  )
}
