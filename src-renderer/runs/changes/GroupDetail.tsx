import { gitAlertOf, leftOutInWords } from '../../../src-main/common/words.ts'
import { leftOutFolders } from '../../../src-main/contract/changes.ts'
import { escapeInvisible, formatCount } from '../../ui/format.ts'
import { FileComparison } from './ChangeDetail.tsx'
import styles from './Changes.module.css'
import type { Row } from './tree.ts'

const MAX_NOTES = 5
const KINDS = { added: 'Added', modified: 'Changed', moved: 'Moved', deleted: 'Deleted' }

/** What a folder, a `.git` or the ignored files hold. A hook or a config of git's is shown in full. */
export function GroupDetail({ row: { kind, changes } }: { row: Row }) {
  const alarming = changes.filter(gitAlertOf)
  const notes = [
    ...(kind === 'git' ? ['This is git’s own record. It is applied whole or not at all.'] : []),
    ...leftOutFolders(changes).slice(0, MAX_NOTES).map(leftOutInWords),
  ]
  const counts = Object.entries(KINDS).map(([wanted, label]) => {
    const count = changes.filter(({ change, movedFrom }) => (movedFrom === undefined ? change : 'moved') === wanted)
    return { label, count: count.length }
  })
  return (
    <div className={styles.group} tabIndex={0}>
      {notes.map((note) => (
        <p key={note} className={styles.note}>
          {escapeInvisible(note)}
        </p>
      ))}
      {alarming.map((change) => (
        <section key={`${change.runId}/${change.path}`} className={styles.alarming}>
          <p className={styles.warning}>{escapeInvisible(gitAlertOf(change) ?? '')}</p>
          {alarming.length <= MAX_NOTES && <FileComparison change={change} />}
        </section>
      ))}
      <dl className={styles.sides}>
        {counts.map(
          ({ label, count }) => count > 0 && [<dt key="t">{label}</dt>, <dd key="d">{formatCount(count, 'file')}</dd>],
        )}
      </dl>
    </div>
  )
}
