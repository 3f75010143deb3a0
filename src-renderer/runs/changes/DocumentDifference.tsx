import type { ReactNode } from 'react'
import type { DocumentChange, Picture } from '../../../src-main/contract/changes.ts'
import { escapeInvisible, formatCount } from '../../ui/format.ts'
import styles from './Changes.module.css'

interface Props {
  change: DocumentChange
  textDiff: (before: string, after: string) => ReactNode
  /** What is shown when no difference can be. */
  otherwise: ReactNode
}

export function DocumentDifference({ change, textDiff, otherwise }: Props) {
  const instead = (text: string) => (
    <>
      <p className={styles.note}>{text}</p>
      {otherwise}
    </>
  )
  if (change.kind === 'unreadable') return instead(change.reason)
  if (change.kind === 'pictures') {
    return (
      <div className={styles.pictures} tabIndex={0}>
        <Side title="Before" picture={change.before} />
        <Side title="After" picture={change.after} />
      </div>
    )
  }
  if (change.kind === 'text') {
    const { before, after, cut } = change
    if (before === after)
      return instead(
        `Its text is the same${cut ? ' as far as it was compared' : ''}. Its look or its pictures may differ.`,
      )
    return (
      <>
        <p className={styles.note}>
          This is {cut ? 'the start of its' : 'its'} text, without its look and its pictures.
        </p>
        {textDiff(before, after)}
      </>
    )
  }
  const { cells, more } = change
  if (cells.length === 0) return instead('Its values and formulas are the same. Its look or its charts may differ.')
  const hasOld = cells.some(({ before }) => before)
  return (
    <>
      <p className={styles.note}>
        {formatCount(cells.length + more, 'cell')} changed
        {more > 0 && `, of which the first ${cells.length} are listed`}. Styles and charts are not compared.
      </p>
      <div className={styles.cells} tabIndex={0}>
        <table aria-label="Changed cells">
          <thead>
            <tr>
              <th>Sheet</th>
              <th>Cell</th>
              {hasOld && <th>Before</th>}
              <th>{hasOld ? 'After' : 'New'}</th>
            </tr>
          </thead>
          <tbody>
            {cells.map(({ sheet, cell, before, after }, index) => (
              <tr key={index}>
                <td>{escapeInvisible(sheet)}</td>
                <td>{cell}</td>
                {hasOld && <td>{before && <del>{escapeInvisible(before)}</del>}</td>}
                <td>{after && <ins>{escapeInvisible(after)}</ins>}</td>
              </tr>
            ))}
          </tbody>
        </table>
      </div>
    </>
  )
}

function Side({ title, picture }: { title: string; picture?: Picture }) {
  return (
    picture && (
      <figure>
        <figcaption>
          {title}, {picture.width} × {picture.height}
        </figcaption>
        <img src={picture.dataUrl} alt={title} />
      </figure>
    )
  )
}
