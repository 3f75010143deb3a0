import { Button, DropdownMenu, Flex, IconButton } from '@radix-ui/themes'
import { useQuery } from '@tanstack/react-query'
import { ListFilter, X } from 'lucide-react'
import { statusFilters, type HistoryFilter } from '../../../src-main/contract/run-history.ts'
import { ipcQuery } from '../../ipc/queries.ts'
import { Menu } from '../../ui/Menu.tsx'
import { SearchField } from '../../ui/SearchField.tsx'
import { useFilter } from './entries.ts'
import styles from './History.module.css'

const STATUS_LABELS = {
  going: 'Running',
  done: 'Done',
  unfinished: 'Not finished',
  failed: 'Failed',
  stopped: 'Stopped',
  interrupted: 'Interrupted',
}
const WAITING_LABEL = 'Changes waiting'

const set = (change: HistoryFilter) => useFilter.setState(change)

export function HistoryFilters() {
  const { text = '', status, botName, changesWaiting = false } = useFilter()
  const chips = Object.entries({
    status: status && STATUS_LABELS[status],
    botName,
    changesWaiting: changesWaiting && WAITING_LABEL,
  }).filter(([, label]) => label)
  return (
    <div className={styles.filters}>
      <Flex gap="2">
        <SearchField
          className={styles.search}
          type="search"
          aria-label="Search runs"
          placeholder="Task or file"
          value={text}
          onChange={(event) => set({ text: event.target.value })}
        />
        <Menu
          align="start"
          trigger={
            <IconButton variant="surface" color={chips.length > 0 ? undefined : 'gray'} aria-label="Filter runs">
              <ListFilter />
            </IconButton>
          }
        >
          <DropdownMenu.CheckboxItem checked={changesWaiting} onCheckedChange={(on) => set({ changesWaiting: on })}>
            {WAITING_LABEL}
          </DropdownMenu.CheckboxItem>
          <DropdownMenu.Separator />
          {statusFilters.map((value) => (
            <DropdownMenu.CheckboxItem
              key={value}
              checked={status === value}
              onCheckedChange={(on) => set({ status: on ? value : undefined })}
            >
              {STATUS_LABELS[value]}
            </DropdownMenu.CheckboxItem>
          ))}
          <DropdownMenu.Separator />
          <DropdownMenu.Sub>
            <DropdownMenu.SubTrigger>Bot</DropdownMenu.SubTrigger>
            <DropdownMenu.SubContent>
              <BotItems chosen={botName} />
            </DropdownMenu.SubContent>
          </DropdownMenu.Sub>
        </Menu>
      </Flex>
      {chips.length > 0 && (
        <Flex gap="1" wrap="wrap">
          {chips.map(([key, label]) => (
            <Button
              key={key}
              className={styles.chip}
              size="1"
              variant="soft"
              aria-label={`Remove the filter ${label}`}
              onClick={() => set({ [key]: undefined })}
            >
              <span>{label}</span> <X />
            </Button>
          ))}
        </Flex>
      )}
    </div>
  )
}

/** Apart, so that the whole history is read only when this menu opens. */
function BotItems({ chosen }: { chosen?: string }) {
  const { data: names, error } = useQuery(ipcQuery('runs.botNames'))
  if (!names) return <DropdownMenu.Label>{error?.message ?? 'Looking…'}</DropdownMenu.Label>
  return names.map((name) => (
    <DropdownMenu.CheckboxItem
      key={name}
      checked={name === chosen}
      onCheckedChange={(on) => set({ botName: on ? name : undefined })}
    >
      {name}
    </DropdownMenu.CheckboxItem>
  ))
}
