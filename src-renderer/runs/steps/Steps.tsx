import { useVirtualizer } from '@tanstack/react-virtual'
import { useCallback, useDeferredValue, useMemo, useRef, useState } from 'react'
import { isGoing, type RunState, type Step } from '../../../src-main/contract/run-state.ts'
import type { Turn } from '../use-turns.ts'
import { EndingRow, StepRow } from './StepRow.tsx'
import styles from './Steps.module.css'
import { useFollowEnd } from './use-follow-end.ts'

type Entry = { key: string } & ({ task: string } | { step: Step } | { ended: RunState; isLast: boolean })

function entriesOf(turns: Turn[]): Entry[] {
  return turns.flatMap(({ id, run }, index): Entry[] => [
    { key: id, task: run.setup?.request.resume ? 'Resumed' : (run.setup?.request.task ?? '') },
    ...run.steps.filter(hasSomethingToShow).map((step) => ({ key: `${id}/${step.id}`, step })),
    ...(isGoing(run.status) ? [] : [{ key: `${id}/end`, ended: run, isLast: index === turns.length - 1 }]),
  ])
}

/** The final reply is shown once, as the result. A question and the plan have their own places. */
function hasSomethingToShow(step: Step): boolean {
  if (step.kind === 'call')
    return !['ask_user', 'update_plan'].includes(step.call.name) || step.observation?.status === 'failed'
  return step.kind !== 'reply' || step.open || Boolean(step.reasoning || step.correction || (!step.final && step.text))
}

/** A child's name heads its own steps. */
function indentOf({ kind, depth }: Step): number {
  return kind === 'child' ? depth + 1 : depth
}

/** Draws only the rows near the view, so a long run costs no more than a short one. */
export function Steps({ turns }: { turns: Turn[] }) {
  const scroller = useRef<HTMLElement>(null)
  // A reply can arrive faster than its Markdown can be drawn.
  const shown = useDeferredValue(turns)
  const entries = useMemo(() => entriesOf(shown), [shown])
  const virtual = useVirtualizer({
    count: entries.length,
    getScrollElement: () => scroller.current,
    getItemKey: (index) => entries[index]?.key ?? index,
    estimateSize: () => 36,
    paddingStart: 12,
    paddingEnd: 4,
    overscan: 8,
    useFlushSync: false,
  })
  const height = virtual.getTotalSize()
  const { pause } = useFollowEnd(scroller, height, shown.length)

  // Kept here, since a row forgets everything when it scrolls out of view.
  const [unfolded, setUnfolded] = useState<Record<string, boolean>>({})
  const onFold = useCallback(
    (key: string, open: boolean) => {
      pause()
      setUnfolded((others) => ({ ...others, [key]: open }))
    },
    [pause],
  )

  return (
    <section ref={scroller} className={styles.scroller} aria-label="Steps" tabIndex={0}>
      <ol className={styles.steps} style={{ height }}>
        {virtual.getVirtualItems().map(({ index, start }) => {
          const { key, ...entry } = entries[index] as Entry
          const style = { top: start, '--depth': 'step' in entry ? indentOf(entry.step) : 0 }
          return (
            <li key={key} ref={virtual.measureElement} data-index={index} data-depth={style['--depth']} style={style}>
              {'task' in entry && <p className={styles.task}>{entry.task}</p>}
              {'step' in entry && <StepRow name={key} step={entry.step} unfolded={unfolded[key]} onFold={onFold} />}
              {'ended' in entry && <EndingRow run={entry.ended} isLast={entry.isLast} />}
            </li>
          )
        })}
      </ol>
    </section>
  )
}
