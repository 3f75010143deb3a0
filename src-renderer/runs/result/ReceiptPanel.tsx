import { Fragment } from 'react'
import { receiptOf } from '../../../src-main/common/receipt-words.ts'
import { headline } from '../../../src-main/common/words.ts'
import { escapeInvisible } from '../../ui/format.ts'
import type { Turn } from '../use-turns.ts'
import styles from './Result.module.css'

/** One for each message, the latest first. */
export function ReceiptPanel({ turns }: { turns: Turn[] }) {
  return (
    <section className={styles.result} aria-label="Receipt" tabIndex={0}>
      {turns.toReversed().map(({ id, run }) => (
        <div key={id} className={styles.receipt}>
          <h3>
            {turns.length > 1 ? `For “${headline(run.setup?.request.task ?? '', 60)}”` : 'What left this computer'}
          </h3>
          <dl>
            {receiptOf(run).map(({ title, lines }) => (
              <Fragment key={title}>
                <dt>{title}</dt>
                {lines.map((line) => (
                  <dd key={line}>{escapeInvisible(line)}</dd>
                ))}
              </Fragment>
            ))}
          </dl>
        </div>
      ))}
    </section>
  )
}
