import { Button, Flex, Spinner } from '@radix-ui/themes'
import { useQuery } from '@tanstack/react-query'
import { Clock, Lock, ShieldAlert, ShieldCheck, type LucideIcon } from 'lucide-react'
import { useState, type ReactNode } from 'react'
import type { VaultState } from '../../src-main/contract/ipc/settings.ts'
import { call } from '../ipc/client.ts'
import { useAction } from '../ipc/use-action.ts'
import { QuietButton } from '../ui/buttons.tsx'
import { ProblemNote } from '../ui/ProblemNote.tsx'
import { Form, Input } from './controls.tsx'
import styles from './Settings.module.css'
import { vaultQuery, withKeyRefresh } from './vault.ts'

/** Says how keys are kept, and offers the next step when they cannot be. */
export function VaultCard({ onlyWhenStuck }: { onlyWhenStuck?: boolean }) {
  const state = useQuery(vaultQuery).data
  if (onlyWhenStuck && !(state && 'problem' in state)) return null
  return (
    <div className={styles.card} role="group" aria-label="Key storage">
      {state ? (
        <VaultStatus state={state} />
      ) : (
        <div className={styles.row}>
          <Spinner /> Waiting for this computer's keyring…
        </div>
      )}
    </div>
  )
}

function VaultStatus({ state }: { state: VaultState }) {
  const startAfresh = <VaultButton label="Start afresh…" work={() => call('settings.resetVault')} />
  const tryAgain = <VaultButton label="Try again" work={() => call('settings.unlockVault', {})} />
  switch (state.kind) {
    case 'empty':
      return <Notice Icon={ShieldCheck} title="Ready" text="Nothing is saved yet. What you save will be encrypted." />
    case 'open': {
      const text =
        state.lock === 'keyring'
          ? "This computer's keyring unlocks them, for the app and the command line."
          : 'Your passphrase unlocks them. Enter it here each time Botyard starts.'
      return <Notice Icon={ShieldCheck} title="Your keys are encrypted" text={text} aside={startAfresh} />
    }
    case 'no-keyring':
      return (
        <Notice
          Icon={ShieldAlert}
          title="This computer has no keyring"
          text="Keys are never saved as plain text. Protect them with a passphrase, or keep them until you quit."
          detail={state.problem.message}
        >
          <NewPassphrase>
            <VaultButton label="Keep until I quit" work={() => call('settings.keepKeysInMemory')} />
            {tryAgain}
          </NewPassphrase>
        </Notice>
      )
    case 'memory':
      return (
        <Notice
          Icon={Clock}
          title="Keys are kept until you quit"
          text="Nothing is written to disk, so the command line cannot use them. A passphrase keeps them for good."
        >
          <NewPassphrase />
        </Notice>
      )
    case 'locked':
      if (state.lock === 'passphrase') {
        return (
          <Notice Icon={Lock} title="Your keys are locked" text="Enter your passphrase to use or change them.">
            <Unlock>{startAfresh}</Unlock>
          </Notice>
        )
      }
  }
  const { message, hint = '' } = state.problem
  return (
    <Notice Icon={ShieldAlert} title="Your keys cannot be opened" text={`${message} ${hint}`}>
      <div className={styles.form}>
        <Flex gap="2" wrap="wrap">
          {tryAgain}
          {startAfresh}
        </Flex>
      </div>
    </Notice>
  )
}

interface NoticeProps {
  Icon: LucideIcon
  title: string
  text: string
  detail?: string
  aside?: ReactNode
  children?: ReactNode
}

function Notice({ Icon, title, text, detail, aside, children }: NoticeProps) {
  return (
    <div>
      <div className={styles.row}>
        <Icon color={Icon === ShieldCheck ? 'var(--green-11)' : 'var(--amber-11)'} />
        <div className={styles.grow} title={detail}>
          <div className={styles.title}>{title}</div>
          <p className={styles.help}>{text}</p>
        </div>
        {aside}
      </div>
      {children}
    </div>
  )
}

function VaultButton({ label, work }: { label: string; work: () => Promise<void> }) {
  const step = useAction(() => withKeyRefresh(work))
  return (
    <>
      <QuietButton loading={step.isPending} onClick={step.start}>
        {label}
      </QuietButton>
      {step.error && (
        <div style={{ order: 1, flexBasis: '100%' }}>
          <ProblemNote problem={step.error} />
        </div>
      )}
    </>
  )
}

function NewPassphrase({ children }: { children?: ReactNode }) {
  const [passphrase, setPassphrase] = useState('')
  const [repeated, setRepeated] = useState('')
  const protect = useAction(async () => {
    if (passphrase !== repeated) throw new Error('The two passphrases differ.')
    await withKeyRefresh(() => call('settings.protectVault', { passphrase }))
  })
  return (
    <Form label="Choose a passphrase" onSubmit={protect.start}>
      <Flex gap="3">
        <Input label="New passphrase" type="password" value={passphrase} onChange={setPassphrase} />
        <Input label="Repeat it" type="password" value={repeated} onChange={setRepeated} />
      </Flex>
      <ProblemNote problem={protect.error} />
      <Flex gap="2" wrap="wrap">
        <Button type="submit" disabled={!passphrase} loading={protect.isPending}>
          Use this passphrase
        </Button>
        {children}
      </Flex>
    </Form>
  )
}

function Unlock({ children }: { children: ReactNode }) {
  const [passphrase, setPassphrase] = useState('')
  const unlock = useAction(() => withKeyRefresh(() => call('settings.unlockVault', { passphrase })))
  return (
    <Form label="Unlock" onSubmit={unlock.start}>
      <Flex gap="2" align="end" wrap="wrap">
        <Input label="Passphrase" type="password" value={passphrase} onChange={setPassphrase} />
        <Button type="submit" disabled={!passphrase} loading={unlock.isPending}>
          Unlock
        </Button>
        {children}
      </Flex>
      <ProblemNote problem={unlock.error} />
    </Form>
  )
}
