import { Button, DropdownMenu } from '@radix-ui/themes'
import { useMutation, useQuery } from '@tanstack/react-query'
import { useEffect, useState } from 'react'
import { call } from '../ipc/client.ts'
import { refresh } from '../ipc/queries.ts'
import { OllamaDownload } from '../models/OllamaDownload.tsx'
import { modelId, modelListQuery, OLLAMA, providerOf, readinessQuery, usePull } from '../models/store.ts'
import { useModelStatus } from '../settings/status.ts'
import { showSettings } from '../settings/store.ts'
import { QuietButton } from '../ui/buttons.tsx'
import { Step } from './Step.tsx'

const openSettings = () => showSettings('Models')

async function makeDefault({ name, isTested }: { name?: string; isTested: boolean }): Promise<void> {
  if (isTested) await call('models.chooseDefault', { provider: OLLAMA, model: name })
  else await call('models.setDefault', { model: name && modelId(OLLAMA, name) })
  await refresh(readinessQuery)
}

/** Once is enough: a default that the user then clears stays cleared. */
let hasTried = false

export function ModelStep() {
  const { tone, text, problem } = useModelStatus()
  const model = useQuery(readinessQuery).data?.model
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
  const { data: list, refetch } = useQuery(modelListQuery(OLLAMA))
  const isPulling = usePull((state) => state.progress !== undefined)
  const [wantsDownload, setWantsDownload] = useState(false)
  const choose = useMutation({ mutationFn: makeDefault })
  const { mutate } = choose
  const mayChoose = !missing && Boolean(list?.models.length)
  useEffect(() => {
    if (!mayChoose || hasTried) return
    hasTried = true
    mutate({ isTested: true })
  }, [mayChoose, mutate])
  const step = { name: 'Model', tone: 'off', title: 'Choose a model', problem: choose.error } as const
  if (!list) return <Step {...step} text="Looking for Ollama…" />
  if (choose.isPending)
    return (
      <Step
        {...step}
        tone="checking"
        title="Model"
        text="Ollama is running. Testing a model, which can take a minute…"
      />
    )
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
        <QuietButton size="1" onClick={() => void refetch()}>
          Look again
        </QuietButton>
      </Step>
    )
  }

  const hasModels = list.models.length > 0
  const showsDownload = wantsDownload || isPulling || !hasModels || missing !== undefined
  const advice = hasModels
    ? 'Use one of its models, or download another.'
    : 'This model suits your computer, and takes a few GB.'
  const menu = (
    <DropdownMenu.Root>
      <DropdownMenu.Trigger>
        <Button size="1" {...(showsDownload && { variant: 'surface', color: 'gray', highContrast: true })}>
          Choose <DropdownMenu.TriggerIcon />
        </Button>
      </DropdownMenu.Trigger>
      <DropdownMenu.Content size="1">
        {list.models.map((name) => (
          <DropdownMenu.Item key={name} onSelect={() => mutate({ name, isTested: false })}>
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
        <OllamaDownload size="1" suggested={missing} onDone={(name) => mutate({ name, isTested: true })}>
          {menu}
        </OllamaDownload>
      ) : (
        <>
          {menu}
          <QuietButton size="1" onClick={() => (choose.reset(), setWantsDownload(true))}>
            Download another
          </QuietButton>
        </>
      )}
    </Step>
  )
}
