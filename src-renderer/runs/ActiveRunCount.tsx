import { Badge } from '@radix-ui/themes'
import { useQuery } from '@tanstack/react-query'
import { activeRunsQuery } from './store.ts'

export function ActiveRunCount() {
  const { going = 0, waiting = 0 } = useQuery(activeRunsQuery).data ?? {}
  if (going === 0) return null
  // Hidden so that the sidebar entry keeps its name. The list gives each run's status.
  return (
    <Badge radius="full" color={waiting > 0 ? 'amber' : undefined} highContrast aria-hidden>
      {going}
    </Badge>
  )
}
