import { Box, Button } from '@radix-ui/themes'
import { Activity } from 'lucide-react'
import { goTo } from '../app/navigation.ts'
import { EmptyState } from '../ui/EmptyState.tsx'
import { baseName, formatMoment } from '../ui/format.ts'
import { ListPane, ListRow } from '../ui/Pane.tsx'
import { ProblemNote } from '../ui/ProblemNote.tsx'
import { StatusIcon } from './RunStatus.tsx'
import { RunView } from './RunView.tsx'
import { selectRun, useRunList, useSelectedRun } from './store.ts'

export function RunsScreen() {
  const { value: runs, problem } = useRunList()
  const selectedId = useSelectedRun((state) => state.runId)
  const selected = runs?.find((run) => run.id === selectedId) ?? runs?.[0]

  if (problem) {
    return (
      <Box m="auto" p="5">
        <ProblemNote title="The runs cannot be listed" problem={problem} />
      </Box>
    )
  }
  if (!runs) return null
  if (!selected) {
    return (
      <EmptyState
        icon={<Activity />}
        title="No runs yet"
        advice="Give a bot a task. You can watch each step here as it works, and come back to it later."
        action={<Button onClick={() => goTo('Bots')}>Choose a bot</Button>}
      />
    )
  }
  return (
    <>
      <ListPane title="Runs">
        {runs.map((run) => (
          <ListRow
            key={run.id}
            icon={<StatusIcon status={run.status} />}
            title={run.task}
            detail={run.folder ? `${run.botName} · ${baseName(run.folder)}` : run.botName}
            aside={formatMoment(run.startedAt)}
            selected={run === selected}
            onSelect={() => selectRun(run.id)}
          />
        ))}
      </ListPane>
      <RunView key={selected.id} summary={selected} />
    </>
  )
}
