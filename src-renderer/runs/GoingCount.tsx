import { Badge } from '@radix-ui/themes'
import { useGoing } from './store.ts'

export function GoingCount() {
  const { going = 0, waiting = 0 } = useGoing((state) => state.value) ?? {}
  if (going === 0) return null
  // Hidden so that the sidebar entry keeps its name. The list gives each run's status.
  return (
    <Badge radius="full" color={waiting > 0 ? 'amber' : undefined} highContrast aria-hidden>
      {going}
    </Badge>
  )
}
