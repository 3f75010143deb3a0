import { Play, X } from 'lucide-react'
import { Button } from '@radix-ui/themes'
import { useQuery } from '@tanstack/react-query'
import { unenforced } from '../../src-main/common/sandbox-kinds.ts'
import { call } from '../ipc/client.ts'
import { refresh } from '../ipc/queries.ts'
import { useAction } from '../ipc/use-action.ts'
import { showRun } from '../runs/store.ts'
import { useModelStatus, useSandboxStatus } from '../settings/status.ts'
import { configQuery, dockerQuery, setSandbox, showSettings } from '../settings/store.ts'
import { GhostIconButton, QuietButton } from '../ui/buttons.tsx'
import styles from './GettingStarted.module.css'
import { ModelStep } from './ModelStep.tsx'
import { Step } from './Step.tsx'

export function GettingStarted({ onDismiss }: { onDismiss: () => void }) {
  return (
    <section className={styles.panel} aria-label="Getting started">
      <header>
        <h2>Getting started</h2>
        <span>A bot needs a safe place to work and a model to think with.</span>
        <GhostIconButton label="Dismiss" title="Help ▸ Getting Started brings it back" onClick={onDismiss}>
          <X />
        </GhostIconButton>
      </header>
      <ol>
        <SandboxStep />
        <ModelStep />
        <SampleStep onStarted={onDismiss} />
      </ol>
    </section>
  )
}

function SandboxStep() {
  const { tone, text, problem } = useSandboxStatus()
  const fallBack = useAction(() => setSandbox({ kind: 'auto' }))
  const config = useQuery(configQuery)
  const kind = config.error ? undefined : config.data?.sandbox.kind
  const [gap] = unenforced(kind ?? 'auto', { network: 'none' })
  const step = { name: 'Sandbox', tone }
  if (tone === 'checking') return <Step {...step} title="Sandbox" text="Checking…" />
  if (!problem && !gap)
    return <Step {...step} title="The sandbox is ready" text={`${text}. Bots reach only what you give them.`} />

  const button = (label: string, onClick: () => void) => (
    <QuietButton size="1" onClick={onClick}>
      {label}
    </QuietButton>
  )
  if (!problem || gap) {
    return (
      <Step {...step} title={text} text={problem?.message ?? gap ?? ''}>
        {button('Open Settings', () => showSettings('Sandbox'))}
      </Step>
    )
  }
  if (!problem.code.startsWith('docker-')) {
    return (
      <Step {...step} title={text} text="Nothing can run until it is corrected.">
        {button('Show the mistake', () => showSettings('Sandbox'))}
      </Step>
    )
  }
  const isMissing = problem.code === 'docker-missing'
  const remedy = isMissing
    ? button('Get Docker', () => void call('system.openLink', { url: 'https://docs.docker.com/get-docker/' }))
    : button('Check again', () => void refresh(dockerQuery))
  const advice = isMissing ? 'Docker is not installed.' : (problem.hint ?? problem.message)
  return (
    <Step {...step} title={text} text={advice} problem={fallBack.error}>
      {remedy}
      {button('Use the built-in one', fallBack.start)}
    </Step>
  )
}

function SampleStep({ onStarted }: { onStarted: () => void }) {
  const isReady = useModelStatus().tone === 'ready'
  const sample = useAction(async () => {
    showRun((await call('settings.runSample')).runId)
    onStarted()
  })
  return (
    <Step
      name="Sample"
      tone="off"
      title="Try a sample task"
      text="A bot turns three sample receipts into a table. You review its changes."
      problem={sample.error}
    >
      <Button size="1" disabled={!isReady} loading={sample.isPending} onClick={sample.start}>
        <Play /> Try the sample
      </Button>
      {!isReady && <span>Needs a model</span>}
    </Step>
  )
}
