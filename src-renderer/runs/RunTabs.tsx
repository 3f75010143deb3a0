import { Badge, Tabs } from '@radix-ui/themes'
import { Maximize2, Minimize2 } from 'lucide-react'
import type { RefObject } from 'react'
import type { Conversation } from '../../src-main/contract/run-history.ts'
import { isGoing, type RunState } from '../../src-main/contract/run-state.ts'
import { GhostIconButton } from '../ui/buttons.tsx'
import { createSessionStore } from '../ui/stores.ts'
import type { TerminalHandle } from '../ui/Terminal.tsx'
import { ChangesPanel } from './changes/ChangesPanel.tsx'
import { ReceiptPanel } from './result/ReceiptPanel.tsx'
import { ResultPanel } from './result/ResultPanel.tsx'
import styles from './RunView.module.css'
import { TerminalPanel } from './TerminalPanel.tsx'
import type { Turn } from './use-turns.ts'

/** The user's choice holds for one run. Until then the tab follows what the run has to show. */
const useChosenTab = createSessionStore<{ runId?: string; tab?: string }>('run-tab', {})

function tabFor(run?: RunState): string {
  if (run?.status === 'done' || run?.result) return 'result'
  return run && !isGoing(run.status) && (run.saved?.changes || run.saved?.applied) ? 'changes' : 'terminal'
}

interface RunTabsProps {
  conversation: Conversation
  turns: Turn[]
  terminal: RefObject<TerminalHandle | null>
  enlarged: boolean
  onEnlarge: (enlarged: boolean) => void
}

export function RunTabs({
  conversation: { lastId, pending, applied },
  turns,
  terminal,
  enlarged,
  onEnlarge,
}: RunTabsProps) {
  const last = turns.at(-1)
  const tab = useChosenTab((choice) => (choice.runId === lastId ? choice.tab : undefined)) ?? tabFor(last?.run)
  const choose = (tab: string) => useChosenTab.setState({ runId: lastId, tab })
  const sizeLabel = enlarged ? 'Show the steps' : 'Enlarge'
  return (
    <Tabs.Root className={styles.tabs} data-tab={tab} value={tab} onValueChange={choose}>
      <div className={styles.tabBar}>
        <Tabs.List size="1" aria-label="Views of the run">
          <Tabs.Trigger value="terminal">Terminal</Tabs.Trigger>
          <Tabs.Trigger value="changes">
            Changes
            {pending > 0 && (
              <Badge ml="1" radius="full" aria-hidden>
                {pending.toLocaleString()}
              </Badge>
            )}
          </Tabs.Trigger>
          <Tabs.Trigger value="result">Result</Tabs.Trigger>
          <Tabs.Trigger value="receipt">Receipt</Tabs.Trigger>
        </Tabs.List>
        <GhostIconButton label={sizeLabel} onClick={() => onEnlarge(!enlarged)}>
          {enlarged ? <Minimize2 /> : <Maximize2 />}
        </GhostIconButton>
      </div>
      {/* It stays laid out while hidden, so that its lines keep their width. */}
      <Tabs.Content className={styles.panel} value="terminal" tabIndex={-1} forceMount>
        <TerminalPanel terminal={terminal} isHidden={!last || tab !== 'terminal'} onUse={() => choose('terminal')} />
      </Tabs.Content>
      <Tabs.Content className={styles.panel} value="changes" tabIndex={-1}>
        {last && <ChangesPanel turn={last} />}
      </Tabs.Content>
      <Tabs.Content className={styles.panel} value="result" tabIndex={-1}>
        {last && <ResultPanel turn={last} pending={pending} applied={applied} onReview={() => choose('changes')} />}
      </Tabs.Content>
      <Tabs.Content className={styles.panel} value="receipt" tabIndex={-1}>
        <ReceiptPanel turns={turns} />
      </Tabs.Content>
    </Tabs.Root>
  )
}
