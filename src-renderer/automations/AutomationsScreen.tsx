import { CalendarClock, CircleAlert, CirclePause, FolderInput, FolderPlus, Plus } from 'lucide-react'
import { Box, Button, Flex, IconButton, Spinner, Switch, Text, Tooltip } from '@radix-ui/themes'
import { useEffect, type ReactNode } from 'react'
import { useQuery } from '@tanstack/react-query'
import { kindOf } from '../../src-main/common/sandbox-kinds.ts'
import type { ShownJob } from '../../src-main/contract/automations.ts'
import type { Problem } from '../../src-main/contract/errors.ts'
import type { AutomationList } from '../../src-main/contract/ipc/automations.ts'
import { call } from '../ipc/client.ts'
import { useAction } from '../ipc/use-action.ts'
import { ActionDialog } from '../ui/ActionDialog.tsx'
import { EmptyState } from '../ui/EmptyState.tsx'
import { DetailPane, ListPane, ListRow } from '../ui/Pane.tsx'
import { ProblemNote } from '../ui/ProblemNote.tsx'
import { QuietButton } from '../ui/buttons.tsx'
import { baseName, formatCount } from '../ui/format.ts'
import styles from './Automations.module.css'
import { FolderDetail } from './FolderDetail.tsx'
import { FolderDialog } from './FolderDialog.tsx'
import { useSandboxOf, type SandboxOf } from './SandboxField.tsx'
import { ScheduleDetail } from './ScheduleDetail.tsx'
import { ScheduleDialog } from './ScheduleDialog.tsx'
import { DeleteButton } from './controls.tsx'
import { timingInWords } from './timing-form.ts'
import {
  automationsQuery,
  closeProps,
  finishDialog,
  openDialog,
  refreshAutomations,
  select,
  useDialog,
  useSelected,
  type Kind,
} from './store.ts'

const newSchedule = () => openDialog({ form: 'schedule' })
const newFolder = () => openDialog({ form: 'folder' })
const problemIcon = <CircleAlert color="var(--red-11)" role="img" aria-label="Has a problem" />

export function AutomationsScreen() {
  const { data: list, error } = useQuery(automationsQuery)
  const id = useSelected((state) => state.id)
  const sandboxOf = useSandboxOf()
  const entries = list ? entriesOf(list, sandboxOf) : []
  const selected = entries.find((entry) => entry.id === id) ?? entries[0]
  // Changes may have been applied on the Runs screen meanwhile.
  useEffect(() => void refreshAutomations(), [])

  const actions = (
    <>
      <Tooltip content="Watch a folder">
        <IconButton size="1" variant="ghost" color="gray" aria-label="New watched folder" onClick={newFolder}>
          <FolderPlus />
        </IconButton>
      </Tooltip>
      <IconButton size="1" variant="soft" aria-label="New schedule" title="New schedule" onClick={newSchedule}>
        <Plus />
      </IconButton>
    </>
  )
  return (
    <>
      <div className={styles.side}>
        <ListPane title="Automations" actions={actions}>
          {entries.map(({ id, view, ...row }) => (
            <ListRow key={id} {...row} selected={id === selected?.id} onSelect={() => select(id)} />
          ))}
        </ListPane>
        {list && <StartAtLogin on={list.startsAtLogin} />}
      </div>
      {error ? (
        <Box flexGrow="1" p="4">
          <ProblemNote problem={error} />
        </Box>
      ) : (
        (selected?.view ?? (list && <Welcome />))
      )}
      <Dialogs />
    </>
  )
}

interface Entry {
  id: string
  icon: ReactNode
  title: string
  detail: string
  aside?: string
  view: ReactNode
}

function entriesOf(
  { jobs, watches, brokenJobs, brokenWatches, enabled }: AutomationList,
  sandboxOf: SandboxOf,
): Entry[] {
  const broken = (kind: Kind) => (found: { file: string; problem: Problem }) => {
    const title = baseName(found.file)
    const id = title.replace(/\.json$/, '')
    const view = (
      <DetailPane title={title} actions={<DeleteButton kind={kind} id={id} />}>
        <Box p="4">
          <ProblemNote problem={found.problem} />
        </Box>
      </DetailPane>
    )
    return { id, icon: problemIcon, title, detail: 'Cannot be used', view }
  }
  return [
    ...jobs.map((job) => ({
      id: job.id,
      icon: iconOf(job),
      title: job.request.task,
      detail: `${kindOf(sandboxOf(job.request)).hasNoSandbox ? 'No sandbox. ' : ''}${timingInWords(job.timing)}`,
      aside: job.waiting.length > 0 ? 'To review' : job.paused ? 'Paused' : job.next.length > 0 ? undefined : 'Over',
      view: <ScheduleDetail key={job.id} job={job} enabled={enabled} />,
    })),
    ...watches.map((watch) => ({
      id: watch.id,
      icon: watch.paused ? <CirclePause /> : watch.problem ? problemIcon : <FolderInput />,
      title: baseName(watch.folder),
      detail: `Read with ${watch.template}`,
      aside: watch.paused ? 'Paused' : formatCount(watch.read, 'row'),
      view: <FolderDetail key={watch.id} watch={watch} />,
    })),
    ...brokenJobs.map(broken('schedule')),
    ...brokenWatches.map(broken('folder')),
  ]
}

function iconOf({ running, paused, last }: ShownJob): ReactNode {
  if (running) return <Spinner role="img" aria-label="Running" />
  if (paused) return <CirclePause />
  return last?.outcome === 'failed' ? problemIcon : <CalendarClock />
}

function Welcome() {
  const actions = (
    <Flex gap="2">
      <Button onClick={newSchedule}>Schedule a bot</Button>
      <QuietButton onClick={newFolder}>Watch a folder</QuietButton>
    </Flex>
  )
  const advice = 'Have a bot do a task at set times, or have each scan that lands in a folder read into a table.'
  return <EmptyState icon={<CalendarClock />} title="Nothing runs by itself yet" advice={advice} action={actions} />
}

function StartAtLogin({ on }: { on: boolean }) {
  const toggle = useAction(() => call('automations.startAtLogin', { on: !on }).then(refreshAutomations))
  return (
    <div className={styles.login}>
      <label>
        <Switch size="1" checked={on} onCheckedChange={toggle.start} /> Start at login
      </label>
      <Text size="1" color="gray">
        Active automations go on from the tray when you close this window.
      </Text>
      <ProblemNote problem={toggle.error} />
    </div>
  )
}

function Dialogs() {
  const open = useDialog()
  if (!open) return null
  if (open.form === 'schedule') return <ScheduleDialog job={open.job} start={open.start} />
  if (open.form === 'folder') return <FolderDialog watch={open.watch} />
  const { kind, id } = open
  const run = () => call('automations.delete', { kind, id }).then(() => finishDialog())
  return (
    <ActionDialog
      {...closeProps}
      title={kind === 'schedule' ? 'Delete this schedule?' : 'Stop watching this folder?'}
      description={
        kind === 'schedule'
          ? 'Its runs stay under Runs, with any changes that wait for you.'
          : 'What it has read stays under Forms, and the scans stay where they are.'
      }
      action={{ label: 'Delete', isDestructive: true, run }}
    />
  )
}
