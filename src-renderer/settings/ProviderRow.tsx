import { Button, Flex, Spinner, Text } from '@radix-ui/themes'
import { ChevronDown } from 'lucide-react'
import { useEffect, useRef, useState } from 'react'
import type { AuthMethod } from '../../src-main/contract/config.ts'
import type { Problem } from '../../src-main/contract/errors.ts'
import type { ProviderSummary } from '../../src-main/contract/ipc/models.ts'
import { call, problemOf } from '../ipc/client.ts'
import { useSharedAction } from '../ipc/use-action.ts'
import { OllamaDownload } from '../models/OllamaDownload.tsx'
import { OLLAMA } from '../models/store.ts'
import { QuietButton } from '../ui/buttons.tsx'
import { formatCount } from '../ui/format.ts'
import { ProblemNote } from '../ui/ProblemNote.tsx'
import { RemoveButton } from '../ui/RemoveButton.tsx'
import { Choice, Form, Input } from './controls.tsx'
import styles from './Settings.module.css'
import { StatusMark } from './StatusMark.tsx'
import { withKeyRefresh } from './vault.ts'

interface RowProps {
  provider: ProviderSummary
  isOpen: boolean
  onToggle: () => void
}

export function ProviderRow({ provider, isOpen, onToggle }: RowProps) {
  return (
    <li>
      <button className={styles.toggle} aria-expanded={isOpen} onClick={onToggle}>
        <StatusMark tone={provider.ready && (provider.keySource || provider.auth !== 'api_key') ? 'ready' : 'off'} />
        <span className={styles.title}>{provider.title}</span>
        <Text size="1" color="gray" truncate className={styles.grow}>
          {provider.endpoint && new URL(provider.endpoint).host}
        </Text>
        <Text size="1" color="gray">
          {statusTextOf(provider)}
        </Text>
        <ChevronDown color="var(--gray-11)" />
      </button>
      {isOpen && <ProviderForm provider={provider} />}
    </li>
  )
}

const METHODS = { api_key: 'API key', azure_ad: 'Microsoft Entra ID', token_command: 'Token from a command' }

function statusTextOf({ name, endpoint, auth, keySource, needsKey }: ProviderSummary): string {
  if (!endpoint) return 'Needs an address'
  if (auth !== 'api_key') return METHODS[auth]
  if (!keySource && name === OLLAMA) return 'Needs no key'
  if (!keySource) return needsKey ? 'Needs a key' : 'Key optional'
  return { vault: 'Key saved', config: 'Key from config.toml', variable: 'Key from the environment' }[keySource]
}

type Outcome = { problem?: Problem; success?: string; isDeclined?: boolean }

function ProviderForm({ provider: summary }: { provider: ProviderSummary }) {
  const { name: provider, title, endpoint = '', keySource } = summary
  const [address, setAddress] = useState<string>()
  const [key, setKey] = useState('')
  const [chosenAuth, setAuth] = useState<AuthMethod>()
  const [command, setCommand] = useState('')
  const { start, isPending, data: outcome, error } = useSharedAction<Outcome>()
  // The form is long, and what came of saving is at its end.
  const end = useRef<HTMLDivElement>(null)
  useEffect(() => {
    if (outcome ?? error) end.current?.scrollIntoView({ block: 'nearest' })
  }, [outcome, error])
  const isMoving = address !== undefined && address.trim() !== endpoint
  const auth = chosenAuth ?? summary.auth
  const hasNewKey = auth === 'api_key' && key.trim() !== ''
  const changesAuth = auth !== summary.auth || (auth === 'token_command' && command.trim() !== '')
  const isEdited = isMoving || hasNewKey || changesAuth

  async function save(): Promise<Outcome> {
    if (!isEdited) return {}
    if (isMoving) await withKeyRefresh(() => call('models.setAddress', { provider, address }))
    setAddress(undefined)
    // A new address ends signing in by token, until the user agrees to it again.
    if (changesAuth || (isMoving && auth !== 'api_key')) {
      const agreed = await withKeyRefresh(() => call('models.setAuth', { provider, auth, command }))
      if (!agreed) return { isDeclined: true }
    }
    setAuth(undefined)
    setCommand('')
    if (hasNewKey) await withKeyRefresh(() => call('models.setKey', { provider, key }))
    setKey('')
    if (!hasNewKey || (await call('models.default'))) return { success: 'Saved.' }
    try {
      return {
        success: `Saved. Bots will use ${await call('models.chooseDefault', { provider })}, which passed a test.`,
      }
    } catch (error) {
      const problem = problemOf(error)
      return { problem: { ...problem, message: `The key is saved, but no model was chosen. ${problem.message}` } }
    }
  }
  async function test(): Promise<Outcome> {
    if ((await save()).isDeclined) return {}
    const { models, problem } = await call('models.list', { provider })
    const count = formatCount(models.length, 'model')
    return problem ? { problem } : { success: models.length > 0 ? `Connected. It offers ${count}.` : 'Connected.' }
  }
  const remove = (method: 'models.clearKey' | 'models.removeProvider') =>
    start(() => withKeyRefresh(() => call(method, { provider })).then(() => ({})))

  return (
    <Form label={title} onSubmit={() => start(save)}>
      <Input
        label="Address"
        placeholder="https://"
        readOnly={summary.addressIsFixed}
        value={address ?? endpoint}
        onChange={setAddress}
        help={addressHelp(summary, isMoving)}
      />
      <Choice
        label="Sign in with"
        options={METHODS}
        value={auth}
        onChange={setAuth}
        help={
          auth === 'azure_ad'
            ? 'Uses "az login", a managed identity or the AZURE_ variables. No key is needed.'
            : undefined
        }
      />
      {auth === 'token_command' && (
        <Input
          label="Command"
          autoComplete="off"
          placeholder={
            summary.hasTokenCommand
              ? 'Saved in config.toml. Type another to replace it'
              : 'A command that prints the token'
          }
          value={command}
          onChange={setCommand}
          help="It runs on this computer, outside the sandbox, and again when the token is a minute old."
        />
      )}
      {auth === 'api_key' && (
        <Input
          label="API key"
          type="password"
          autoComplete="off"
          disabled={keySource === 'config'}
          placeholder={keyPlaceholder(summary, isMoving)}
          value={key}
          onChange={setKey}
          help={keyHelp(summary)}
        />
      )}
      <ProblemNote problem={error ?? outcome?.problem} />
      <Flex ref={end} gap="2" align="center" wrap="wrap">
        <Button type="submit" disabled={!isEdited}>
          Save
        </Button>
        <QuietButton onClick={() => start(test)}>{isEdited ? 'Save and test' : 'Test connection'}</QuietButton>
        <Flex align="center" gap="1" flexGrow="1" ml="1" aria-live="polite">
          {isPending && <Spinner />}
          {outcome?.success && !isEdited && (
            <>
              <StatusMark tone="ready" /> {outcome.success}
            </>
          )}
        </Flex>
        {summary.keySavedFor && (
          <RemoveButton
            label="Remove key"
            question={`Remove the key of ${title}?`}
            consequence="Botyard cannot show it or bring it back."
            onConfirm={() => remove('models.clearKey')}
          />
        )}
        {!summary.builtIn && (
          <RemoveButton
            label="Remove provider"
            question={`Remove ${title}?`}
            consequence="Its saved key goes too, and bots that use it will need another model."
            onConfirm={() => remove('models.removeProvider')}
          />
        )}
      </Flex>
      {provider === OLLAMA && (
        <div className={styles.labelled}>
          <p className={styles.help}>Download a model by its name at ollama.com/library.</p>
          <OllamaDownload
            size="2"
            onDone={(model) => start(() => Promise.resolve({ success: `Downloaded ${model}.` }))}
          />
        </div>
      )}
    </Form>
  )
}

function addressHelp({ addressIsFixed, addressPlace, keySource, builtIn, auth }: ProviderSummary, isMoving: boolean) {
  if (addressIsFixed) return 'config.toml holds a key or headers for it, so the address is changed there.'
  if (isMoving && auth !== 'api_key') return 'You will be asked before a token is sent to the new address.'
  if (isMoving && keySource) return 'The present key will not be sent to a new address. Enter the key for it below.'
  if (!addressPlace || !builtIn) return undefined
  return addressPlace.includes('config.toml') ? 'Empty it to go back to the usual address.' : `From ${addressPlace}.`
}

function keyPlaceholder({ keySource, needsKey }: ProviderSummary, isMoving: boolean): string {
  if (keySource === 'config') return ''
  if (keySource === 'vault' && !isMoving) return 'Saved. Paste another to replace it'
  return needsKey ? 'Paste the key' : 'Only if the server asks for one'
}

function keyHelp({ keySource, keyPlace, keySavedFor, endpoint }: ProviderSummary) {
  if (keySource === 'config') return `From ${keyPlace}.`
  if (keySavedFor && keySavedFor !== endpoint) return `The saved key is for ${keySavedFor}, and is not sent here.`
  return keySource === 'variable' ? `From ${keyPlace}. A key saved here is used in its place.` : undefined
}
