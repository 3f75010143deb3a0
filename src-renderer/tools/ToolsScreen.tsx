import { Box, IconButton, Spinner, Tooltip } from '@radix-ui/themes'
import { useQuery } from '@tanstack/react-query'
import { BadgeCheck, CircleAlert, Import, Plus, SquareTerminal, Wrench } from 'lucide-react'
import { useEffect, useRef, useState } from 'react'
import { useMenuCommand } from '../app/menu.ts'
import { ListPane, ListRow } from '../ui/Pane.tsx'
import { ProblemNote } from '../ui/ProblemNote.tsx'
import { DropArea } from './DropArea.tsx'
import { NewToolDialog } from './NewToolDialog.tsx'
import { useDrafts } from './drafts.ts'
import {
  importTool,
  isVerified,
  openTools,
  runOrShowError,
  select,
  toolEntriesQuery,
  useToolView,
  type OpenTool,
} from './store.ts'
import { ToolDetail } from './ToolDetail.tsx'
import { useTrials } from './trials.ts'
import { useVerifications } from './verifications.ts'

export function ToolsScreen() {
  const { data: entries, error } = useQuery(toolEntriesQuery)
  const drafts = useDrafts()
  const file = useToolView((state) => state.file)
  const tools = entries ? openTools(entries, drafts) : []
  const selected = tools.find((tool) => tool.file === file) ?? tools[0]
  const [isCreating, setCreating] = useState(false)
  const newButton = useRef<HTMLButtonElement>(null)

  // The first tool stays selected when another comes in above it.
  useEffect(() => {
    if (selected && file === undefined) select(selected)
  }, [selected, file])

  const pickAndImport = () => runOrShowError(() => importTool())
  useMenuCommand('new-tool', () => setCreating(true))
  useMenuCommand('import-tool', pickAndImport)

  const actions = (
    <>
      <Tooltip content="Import a tool, or drop one on this list">
        <IconButton size="1" variant="ghost" color="gray" aria-label="Import tool" onClick={pickAndImport}>
          <Import />
        </IconButton>
      </Tooltip>
      <IconButton
        ref={newButton}
        size="1"
        variant="soft"
        aria-label="New tool"
        title="New tool"
        onClick={() => setCreating(true)}
      >
        <Plus />
      </IconButton>
      {isCreating && (
        <NewToolDialog onClose={() => setCreating(false)} returnFocus={() => newButton.current?.focus()} />
      )}
    </>
  )
  return (
    <>
      <DropArea onDrop={importTool}>
        <ListPane title="Tools" actions={actions}>
          {tools.map((tool) => (
            <ToolRow key={tool.file} tool={tool} selected={tool === selected} />
          ))}
        </ListPane>
      </DropArea>
      {selected ? (
        <ToolDetail key={selected.file} tool={selected} />
      ) : (
        <Box flexGrow="1" p="4">
          <ProblemNote problem={error} />
        </Box>
      )}
    </>
  )
}

function ToolRow({ tool, selected }: { tool: OpenTool; selected: boolean }) {
  const isVerifying = useVerifications((all) => all[tool.file]?.going)
  const isTrying = useTrials((trials) => (trials[tool.file]?.phase ?? 'ended') !== 'ended')
  function icon() {
    if (isVerifying) return <Spinner />
    if (isTrying) return <SquareTerminal color="var(--accent-11)" role="img" aria-label="Terminal open" />
    if (tool.problem) return <CircleAlert color="var(--red-11)" />
    if (isVerified(tool)) return <BadgeCheck color="var(--green-11)" role="img" aria-label="Verified" />
    return <Wrench />
  }
  return (
    <ListRow
      icon={icon()}
      title={tool.name}
      detail={tool.problem ? 'Has a problem' : (tool.description ?? 'No description')}
      aside={tool.draft ? 'Unsaved' : tool.builtIn ? 'Built in' : undefined}
      selected={selected}
      onSelect={() => select(tool)}
    />
  )
}
