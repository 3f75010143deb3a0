import { Flex, Spinner, Text } from '@radix-ui/themes'
import { FileUp, X } from 'lucide-react'
import { call } from '../ipc/client.ts'
import { GhostIconButton, QuietButton } from '../ui/buttons.tsx'
import { baseName } from '../ui/format.ts'
import { ProblemNote } from '../ui/ProblemNote.tsx'
import { DropArea } from './DropArea.tsx'
import { InteractiveTerminal } from './InteractiveTerminal.tsx'
import { runOrShowError, type OpenTool } from './store.ts'
import styles from './TestPanel.module.css'
import { useSample, useTrials, type Trial } from './trials.ts'

export function TryView({ tool, isExternal }: { tool: OpenTool; isExternal: boolean }) {
  const trial = useTrials((trials) => trials[tool.file])
  const isGoing = trial !== undefined && trial.phase !== 'ended'
  if (isExternal && !isGoing) {
    return (
      <Flex m="auto" p="4" maxWidth="440px">
        <Text color="gray" align="center">
          This tool runs on this computer, outside the sandbox, so there is no sandbox to try it in. Verify it, or give
          it to a bot.
        </Text>
      </Flex>
    )
  }
  return (
    <DropArea className={styles.try} onDrop={isGoing ? undefined : (path) => useSample.setState({ path })}>
      {trial ? (
        <>
          {trial.problem && (
            <div className={styles.problem} tabIndex={0}>
              <ProblemNote problem={trial.problem} />
            </div>
          )}
          <InteractiveTerminal terminal={trial.terminal} fit={trial.fit} />
          <div className={styles.footer}>
            <TrialStatus trial={trial} isOutdated={trial.text !== tool.text} />
          </div>
        </>
      ) : (
        <Flex direction="column" align="center" gap="3" m="auto" p="4" maxWidth="440px">
          <Text color="gray" align="center">
            Type commands in the sandbox that a bot would get, with this tool installed. Drop a file here to try it on a
            copy: the original cannot be changed.
          </Text>
          <SamplePicker />
        </Flex>
      )}
    </DropArea>
  )
}

function TrialStatus({ trial: { phase, sample }, isOutdated }: { trial: Trial; isOutdated: boolean }) {
  const open = isOutdated
    ? 'Open the terminal again to try your edits.'
    : `${sample ? `A copy of ${baseName(sample)} is here. ` : ''}No network, and nothing is kept.`
  return (
    <>
      {phase === 'preparing' && <Spinner size="1" />}
      <span role="status">
        {{ preparing: 'Getting the sandbox ready…', open, ended: 'The terminal is closed.' }[phase]}
      </span>
      {phase === 'open' && <span>Shift+Tab leaves the terminal</span>}
      {phase === 'ended' && <SamplePicker />}
    </>
  )
}

function SamplePicker() {
  const path = useSample((state) => state.path)
  async function pick() {
    const [picked] = await call('system.pickFiles')
    if (picked) useSample.setState({ path: picked })
  }
  return (
    <Flex align="center" gap="2" minWidth="0">
      <QuietButton size="1" title={path} onClick={() => runOrShowError(pick)}>
        <FileUp />
        <span className={styles.sample}>{path ? baseName(path) : 'Choose a file…'}</span>
      </QuietButton>
      {path && (
        <GhostIconButton label="Use no file" onClick={() => useSample.setState({}, true)}>
          <X />
        </GhostIconButton>
      )}
    </Flex>
  )
}
