import { Badge } from '@radix-ui/themes'
import { isGoing } from '../../src-main/contract/run-state.ts'
import { useRunList } from './store.ts'

export function GoingCount() {
  const count = useRunList(({ value = [] }) => value.filter((run) => isGoing(run.status)).length)
  if (count === 0) return null
  // Hidden so that the sidebar entry keeps its name. The list gives each run's status.
  return (
    <Badge radius="full" aria-hidden>
      {count}
    </Badge>
  )
}
