import { Button, Tabs } from '@radix-ui/themes'
import { ChevronDown, ChevronUp, CircleStop, Play, SquareTerminal } from 'lucide-react'
import type { ToolDefinition } from '../../src-main/contract/tool-definition.ts'
import { useMenuCommand } from '../app/menu.ts'
import { GhostIconButton } from '../ui/buttons.tsx'
import { isVerified, useToolView, type OpenTool, type Test } from './store.ts'
import styles from './TestPanel.module.css'
import detail from './ToolDetail.module.css'
import { endTrial, startTrial, useTrials } from './trials.ts'
import { TryView } from './TryView.tsx'
import { stopVerifying, useVerifications, verify, type Verification } from './verifications.ts'
import { VerifyView } from './VerifyView.tsx'

/** `definition` is absent while the text has problems. */
export function TestPanel({ tool, definition }: { tool: OpenTool; definition?: ToolDefinition }) {
  const { test, testsOpen } = useToolView()
  const verification = useVerifications((all) => all[tool.file])
  const isTrying = useTrials((trials) => (trials[tool.file]?.phase ?? 'ended') !== 'ended')
  const isGoing = test === 'verify' ? verification?.going : isTrying

  const isExternal = definition?.tool_type === 'external'

  const stop = () => (test === 'verify' ? stopVerifying(tool.file) : endTrial(tool.file))
  useMenuCommand('stop', stop)
  function start() {
    useToolView.setState({ testsOpen: true })
    void (test === 'verify' ? verify(tool) : startTrial(tool))
  }
  const action = {
    verify: isGoing ? { icon: <CircleStop />, label: 'Stop' } : { icon: <Play />, label: 'Verify' },
    try: isGoing
      ? { icon: <CircleStop />, label: 'Close terminal' }
      : { icon: <SquareTerminal />, label: 'Open terminal' },
  }[test]

  return (
    <Tabs.Root
      className={styles.panel}
      data-open={testsOpen}
      value={test}
      onValueChange={(test) => useToolView.setState({ test: test as Test, testsOpen: true })}
    >
      <div className={detail.tabBar}>
        <Tabs.List size="1" aria-label="Tests" onClick={() => useToolView.setState({ testsOpen: true })}>
          <Tabs.Trigger value="verify">Verify</Tabs.Trigger>
          <Tabs.Trigger value="try">Try it</Tabs.Trigger>
        </Tabs.List>
        <span className={detail.aside} role="status">
          {test === 'verify' && summaryOf(tool, verification)}
        </span>
        <Button
          size="1"
          {...(isGoing && { variant: 'soft', color: 'gray', highContrast: true })}
          disabled={!isGoing && (!definition || (test === 'try' && isExternal))}
          onClick={isGoing ? stop : start}
        >
          {action.icon}
          {action.label}
        </Button>
        <GhostIconButton
          label={testsOpen ? 'Hide this panel' : 'Show this panel'}
          onClick={() => useToolView.setState({ testsOpen: !testsOpen })}
        >
          {testsOpen ? <ChevronDown /> : <ChevronUp />}
        </GhostIconButton>
      </div>
      <Tabs.Content value="verify" className={detail.content} tabIndex={-1}>
        {testsOpen && <VerifyView tool={tool} definition={definition} />}
      </Tabs.Content>
      <Tabs.Content value="try" className={detail.content} tabIndex={-1}>
        {testsOpen && <TryView tool={tool} isExternal={isExternal} />}
      </Tabs.Content>
    </Tabs.Root>
  )
}

function summaryOf(tool: OpenTool, verification?: Verification): string {
  if (verification?.going) return 'Verifying…'
  if (verification?.text === tool.text && verification.problem) {
    return verification.problem.code === 'stopped' ? 'Stopped' : 'Did not pass'
  }
  if (tool.verified && isVerified(tool)) {
    return `Passed ${new Date(tool.verified.at).toLocaleString(undefined, { dateStyle: 'medium', timeStyle: 'short' })}`
  }
  return (verification ?? tool.verified) ? 'Edited since it was last checked' : ''
}
