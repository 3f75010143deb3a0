import { Button, Flex, Text } from '@radix-ui/themes'
import { useEffect, useRef, useState, type ReactNode } from 'react'
import type { HostKind, Hosts } from '../../src-main/contract/ipc/settings.ts'
import { call } from '../ipc/client.ts'
import { refresh } from '../ipc/queries.ts'
import { useAction } from '../ipc/use-action.ts'
import { QuietButton } from '../ui/buttons.tsx'
import { ProblemNote } from '../ui/ProblemNote.tsx'
import { Form, Group, Input } from './controls.tsx'
import styles from './Settings.module.css'
import { StatusMark } from './StatusMark.tsx'
import { configQuery, forgetHostTest, testHost, useHostState, useHostToShow } from './store.ts'
import { withKeyRefresh } from './vault.ts'
import { VaultCard } from './VaultCard.tsx'

/** Only what was typed in is saved, so that the rest keeps its `${VARIABLE}`. */
function useEditedFields<Key extends string>(saved: Partial<Record<Key, string | number>>) {
  const [typed, setTyped] = useState<Partial<Record<Key, string>>>({})
  return {
    typed,
    isChanged: Object.keys(typed).length > 0,
    reset: () => setTyped({}),
    field: (key: Key) => ({
      value: typed[key] ?? saved[key] ?? '',
      spellCheck: false,
      onChange: (text: string) => setTyped({ ...typed, [key]: text }),
    }),
  }
}

/** An emptied field removes its setting. */
const changeOf = (text?: string) => (text === undefined ? undefined : text.trim() || null)

async function saveHost(kind: HostKind, work: Promise<unknown>): Promise<void> {
  await work
  forgetHostTest(kind)
  await refresh(configQuery)
}

export function SshGroup({ saved }: { saved: Hosts['ssh'] }) {
  const { typed, isChanged, reset, field } = useEditedFields<'host' | 'port' | 'user' | 'passphrase'>(saved)
  const forget = useAction(() =>
    saveHost(
      'ssh',
      withKeyRefresh(() => call('settings.setSsh', { passphrase: null })),
    ),
  )

  async function save() {
    const port = changeOf(typed.port)
    if (port && !(/^\d+$/.test(port) && Number(port) >= 1 && Number(port) <= 65_535)) {
      throw new Error('The port must be a whole number from 1 to 65535.')
    }
    const address = {
      host: changeOf(typed.host),
      user: changeOf(typed.user),
      port: typeof port === 'string' ? Number(port) : port,
    }
    await saveHost(
      'ssh',
      withKeyRefresh(() => call('settings.setSsh', { ...address, passphrase: typed.passphrase || undefined })),
    )
    reset()
  }

  const needsVault = Boolean(typed.passphrase) || saved.hasPassphrase
  return (
    <Group
      title="SSH host"
      help="A bot works on a copy of its folder there, as your account. What you leave empty comes from ~/.ssh/config."
    >
      <HostForm kind="ssh" label="SSH settings" save={isChanged ? save : undefined}>
        <div className={styles.address}>
          <Input label="Host" placeholder="build.example.com" {...field('host')} />
          <Input label="Port" inputMode="numeric" placeholder="22" {...field('port')} />
          <Input label="User" {...field('user')} />
        </div>
        <FileRow kind="ssh" label="Key file" file={saved.key_file} fallback="Your SSH agent" clear="Use the agent" />
        <Flex gap="2" align="end">
          <Input
            label="Passphrase of the key"
            type="password"
            placeholder={
              saved.hasPassphrase ? 'Saved. Enter another to replace it' : 'If it has one. It is kept in the vault'
            }
            {...field('passphrase')}
          />
          {saved.hasPassphrase && <QuietButton onClick={forget.start}>Forget it</QuietButton>}
        </Flex>
        <ProblemNote problem={forget.error} />
      </HostForm>
      {needsVault && <VaultCard onlyWhenStuck />}
    </Group>
  )
}

export function KubernetesGroup({ saved }: { saved: Hosts['kubernetes'] }) {
  const { typed, isChanged, reset, field } = useEditedFields<'context' | 'namespace' | 'image'>(saved)

  async function save() {
    const changes = {
      context: changeOf(typed.context),
      namespace: changeOf(typed.namespace),
      image: changeOf(typed.image),
    }
    await saveHost('kubernetes', call('settings.setKubernetes', changes))
    reset()
  }

  return (
    <Group
      title="Kubernetes"
      help="Each run gets a pod, with a copy of its folder. A kubeconfig can run a program, so choose only one that you trust."
    >
      <HostForm kind="kubernetes" label="Kubernetes settings" save={isChanged ? save : undefined}>
        <FileRow
          kind="kubernetes"
          label="Kubeconfig"
          file={saved.kubeconfig}
          fallback="Your usual one"
          clear="Use the usual one"
        />
        <Flex gap="2">
          <Input label="Context" placeholder="The current one" {...field('context')} />
          <Input label="Namespace" placeholder="The context’s" {...field('namespace')} />
          <Input label="Image" placeholder="The usual one" {...field('image')} />
        </Flex>
      </HostForm>
    </Group>
  )
}

interface HostFormProps {
  kind: HostKind
  label: string
  /** Missing while nothing is typed. */
  save?: () => Promise<void>
  children: ReactNode
}

function HostForm({ kind, label, save, children }: HostFormProps) {
  const state = useHostState(kind)
  const saveOnly = useAction(async () => save?.())
  const test = useAction(async () => {
    await save?.()
    forgetHostTest(kind)
    await testHost(kind)
  })
  const [last, setLast] = useState<'save' | 'test'>()
  const card = useRef<HTMLDivElement>(null)
  useEffect(() => {
    if (useHostToShow.getState().kind !== kind) return
    useHostToShow.setState({ kind: undefined })
    card.current?.scrollIntoView({ block: 'center' })
  }, [kind])
  const verdict = state ? (state.ready ? state.detail : 'It cannot be used yet.') : 'Not tested'
  return (
    <div ref={card} className={styles.card}>
      <Form
        label={label}
        onSubmit={() => {
          setLast('save')
          saveOnly.start()
        }}
      >
        {children}
        <Flex gap="2" align="center">
          <StatusMark tone={test.isPending ? 'checking' : state ? (state.ready ? 'ready' : 'failed') : 'off'} />
          <p className={`${styles.help} ${styles.grow}`} role="status">
            {test.isPending ? 'Connecting…' : verdict}
          </p>
          <QuietButton
            onClick={() => {
              setLast('test')
              test.start()
            }}
          >
            {save ? 'Save and test' : 'Test connection'}
          </QuietButton>
          <Button type="submit" disabled={!save}>
            Save
          </Button>
        </Flex>
        <ProblemNote
          problem={(last === 'save' ? saveOnly : test).error ?? (state?.ready ? undefined : state?.problem)}
        />
      </Form>
    </div>
  )
}

interface FileRowProps {
  kind: HostKind
  label: string
  file?: string
  /** What is used while there is no file. */
  fallback: string
  /** The button that goes back to that. */
  clear: string
}

function FileRow({ kind, label, file, fallback, clear }: FileRowProps) {
  const pick = useAction(() => saveHost(kind, call('settings.pickHostFile', { kind })))
  const remove = useAction(() => saveHost(kind, call('settings.clearHostFile', { kind })))
  return (
    <div className={styles.labelled} role="group" aria-label={label}>
      <span className={styles.label}>{label}</span>
      <Flex gap="2" align="center">
        <Text truncate title={file} color={file ? undefined : 'gray'} className={styles.grow}>
          {file ?? fallback}
        </Text>
        {file && <QuietButton onClick={remove.start}>{clear}</QuietButton>}
        <QuietButton onClick={pick.start}>Choose file…</QuietButton>
      </Flex>
      <ProblemNote problem={pick.error ?? remove.error} />
    </div>
  )
}
