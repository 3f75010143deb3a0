import { Button, Flex } from '@radix-ui/themes'
import { useMutation, useQuery } from '@tanstack/react-query'
import { useState } from 'react'
import type { Problem } from '../../src-main/contract/errors.ts'
import { call } from '../ipc/client.ts'
import { refresh } from '../ipc/queries.ts'
import { useAction } from '../ipc/use-action.ts'
import { ModelInput } from '../models/ModelPicker.tsx'
import { providersQuery, readinessQuery } from '../models/store.ts'
import { QuietButton } from '../ui/buttons.tsx'
import { ProblemNote } from '../ui/ProblemNote.tsx'
import { submitHandler } from '../ui/submit-handler.ts'
import { defaultModelQuery } from '../workspace/queries.ts'
import { AddButton, Form, Group, Input } from './controls.tsx'
import { ModelDetails } from './ModelDetails.tsx'
import { ProviderRow } from './ProviderRow.tsx'
import styles from './Settings.module.css'
import { StatusMark } from './StatusMark.tsx'
import { showSettings, useSection } from './store.ts'
import { withKeyRefresh } from './vault.ts'
import { VaultCard } from './VaultCard.tsx'

export function ModelsSection() {
  const providers = useQuery(providersQuery).data
  const open = useSection((state) => state.provider)
  const setOpen = (provider?: string) => showSettings('Models', provider)
  const [isAdding, setAdding] = useState(false)
  const add = <AddButton onClick={() => setAdding(true)}>Add provider</AddButton>
  function finishAdding(name?: string) {
    setAdding(false)
    setOpen(name)
  }
  return (
    <>
      <DefaultModel />
      <Group
        title="Providers"
        help="A key is encrypted, and sent only to the address that it was saved for."
        action={add}
      >
        <VaultCard onlyWhenStuck />
        {isAdding && <NewProvider onDone={finishAdding} />}
        <ul className={styles.card} hidden={!providers}>
          {providers?.map((provider) => (
            <ProviderRow
              key={provider.name}
              provider={provider}
              isOpen={open === provider.name}
              onToggle={() => setOpen(open === provider.name ? undefined : provider.name)}
            />
          ))}
        </ul>
      </Group>
      <ModelDetails />
    </>
  )
}

function DefaultModel() {
  const saved = useQuery(defaultModelQuery).data ?? undefined
  const readinessProblem = useQuery(readinessQuery).data?.problem
  const [draft, setDraft] = useState<{ model?: string }>()
  const { mutate: save, error } = useMutation({
    async mutationFn(model?: string) {
      await withKeyRefresh(() => call('models.setDefault', { model }))
      await refresh(defaultModelQuery)
      setDraft(undefined)
    },
  })
  return (
    <Group title="Default model" help="For every bot that names no model of its own.">
      <Flex asChild gap="2">
        <form onSubmit={submitHandler(() => draft && save(draft.model))}>
          <ModelInput value={draft ? draft.model : saved} onChange={(model) => setDraft({ model })} onPick={save} />
          {draft && <Button type="submit">Save</Button>}
        </form>
      </Flex>
      <ProblemNote problem={error} />
      {readinessProblem && !draft && (
        <Flex gap="2" className={styles.help}>
          <StatusMark tone="failed" /> {readinessProblem.message}{' '}
          {!isFixedBelow(readinessProblem) && readinessProblem.hint}
        </Flex>
      )}
    </Group>
  )
}

/** The remedy for these is to go to Settings, where the user already is. */
function isFixedBelow({ code }: Problem): boolean {
  return /^(vault|keyring|model-key)-|^model-endpoint-missing/.test(code)
}

function NewProvider({ onDone }: { onDone: (name?: string) => void }) {
  const [name, setName] = useState('')
  const [address, setAddress] = useState('')
  const add = useAction(async () => {
    const provider = name.trim().toLowerCase().replace(/\s+/g, '-')
    await withKeyRefresh(() => call('models.addProvider', { provider, address }))
    onDone(provider)
  })
  return (
    <div className={styles.card}>
      <Form label="New provider" onSubmit={add.start}>
        <p className={styles.help}>Any service that is compatible with OpenAI, such as LM Studio, vLLM or Groq.</p>
        <Flex gap="3">
          <Input autoFocus label="Name" placeholder="lm-studio" value={name} onChange={setName} />
          <Input label="Address" placeholder="http://127.0.0.1:1234/v1" value={address} onChange={setAddress} />
        </Flex>
        <ProblemNote problem={add.error} />
        <Flex gap="2">
          <Button type="submit" disabled={!name.trim() || !address.trim()}>
            Add
          </Button>
          <QuietButton onClick={() => onDone()}>Cancel</QuietButton>
        </Flex>
      </Form>
    </div>
  )
}
