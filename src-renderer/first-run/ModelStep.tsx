import { Button, DropdownMenu } from '@radix-ui/themes'
import { useState } from 'react'
import type { Problem } from '../../src-main/contract/errors.ts'
import { call, problemOf } from '../ipc/client.ts'
import { OllamaDownload } from '../models/OllamaDownload.tsx'
import { modelId, OLLAMA, providerOf, usePull, useReadiness } from '../models/store.ts'
import { useModelList } from '../models/use-model-list.ts'
import { useModelStatus } from '../settings/status.ts'
import { showSettings } from '../settings/store.ts'
import { QuietButton } from '../ui/buttons.tsx'
import { Step } from './Step.tsx'

const openSettings = () => showSettings('Models')

async function makeDefault(model: string): Promise<void> {
  await call('models.setDefault', { model })
  await useReadiness.getState().refresh()
}

export function ModelStep() {
  const { tone, text, problem } = useModelStatus()
  const model = useReadiness((state) => state.value?.model)
  if (tone === 'checking') return <Step name="Model" tone={tone} title="Model" text="Looking for a model…" />
  if (tone === 'off') return <FindModel />
  if (problem?.code === 'model-unknown' && model && providerOf(model) === OLLAMA) {
    return <FindModel missing={model.slice(model.indexOf('/') + 1)} />
  }
  return (
    <Step
      name="Model"
      tone={tone}
      title={problem ? 'The model is not ready' : 'The model is ready'}
      text={problem?.message ?? `Bots use ${text} unless they name another.`}
    >
      <QuietButton size="1" onClick={() => showSettings('Models', problem && providerOf(model))}>
        {problem ? 'Fix it in Settings' : 'Change'}
      </QuietButton>
    </Step>
  )
}

/** `missing` is the default model, when Ollama does not have it. */
function FindModel({ missing }: { missing?: string }) {
  const { list, refresh } = useModelList(OLLAMA)
  const isPulling = usePull((state) => state.progress !== undefined)
  const [wantsDownload, setWantsDownload] = useState(false)
  const [problem, setProblem] = useState<Problem>()
  const step = { name: 'Model', tone: 'off', title: 'Choose a model', problem } as const
  if (!list) return <Step {...step} text="Looking for Ollama…" />
  if (list.problem) {
    return (
      <Step
        {...step}
        text="Use an online provider with your key, or run a model on this computer with Ollama, which was not found."
      >
        <Button size="1" onClick={openSettings}>
          Add a key
        </Button>
        <QuietButton size="1" onClick={() => void call('system.openLink', { url: 'https://ollama.com/download' })}>
          Get Ollama
        </QuietButton>
        <QuietButton size="1" onClick={refresh}>
          Look again
        </QuietButton>
      </Step>
    )
  }

  const choose = (name: string) =>
    void makeDefault(modelId(OLLAMA, name)).catch((error) => setProblem(problemOf(error)))
  const hasModels = list.models.length > 0
  const showsDownload = wantsDownload || isPulling || !hasModels || missing !== undefined
  const advice = hasModels ? 'Use one of its models, or download another.' : 'Download a model, which takes a few GB.'
  const menu = (
    <DropdownMenu.Root>
      <DropdownMenu.Trigger>
        <Button size="1" {...(showsDownload && { variant: 'surface', color: 'gray', highContrast: true })}>
          Choose <DropdownMenu.TriggerIcon />
        </Button>
      </DropdownMenu.Trigger>
      <DropdownMenu.Content size="1">
        {list.models.map((name) => (
          <DropdownMenu.Item key={name} onSelect={() => choose(name)}>
            {name}
          </DropdownMenu.Item>
        ))}
        {hasModels && <DropdownMenu.Separator />}
        <DropdownMenu.Item onSelect={openSettings}>An online provider…</DropdownMenu.Item>
      </DropdownMenu.Content>
    </DropdownMenu.Root>
  )
  return (
    <Step
      {...step}
      text={missing ? `Ollama is running, but does not have ${missing}.` : `Ollama is running. ${advice}`}
    >
      {showsDownload ? (
        <OllamaDownload size="1" suggested={missing} onDone={makeDefault}>
          {menu}
        </OllamaDownload>
      ) : (
        <>
          {menu}
          <QuietButton size="1" onClick={() => setWantsDownload(true)}>
            Download another
          </QuietButton>
        </>
      )}
    </Step>
  )
}
