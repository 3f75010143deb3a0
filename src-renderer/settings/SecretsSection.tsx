import { Button, Code, Flex, Text } from '@radix-ui/themes'
import { useQuery } from '@tanstack/react-query'
import { useState } from 'react'
import type { SecretSummary } from '../../src-main/contract/ipc/settings.ts'
import { call } from '../ipc/client.ts'
import { useAction } from '../ipc/use-action.ts'
import { QuietButton } from '../ui/buttons.tsx'
import { ProblemNote } from '../ui/ProblemNote.tsx'
import { RemoveButton } from '../ui/RemoveButton.tsx'
import { AddButton, Form, Group, Input } from './controls.tsx'
import styles from './Settings.module.css'
import { StatusMark } from './StatusMark.tsx'
import { secretsQuery, withKeyRefresh } from './vault.ts'
import { VaultCard } from './VaultCard.tsx'

export function SecretsSection() {
  const { data: secrets, error } = useQuery(secretsQuery)
  const [isAdding, setAdding] = useState(false)
  const add = <AddButton onClick={() => setAdding(true)}>Add secret</AddButton>
  return (
    <>
      <Group title="Vault" help="One encrypted file holds the keys of providers and the secrets of tools.">
        <VaultCard />
      </Group>
      <Group
        title="Tool secrets"
        help="A tool gets only those that it names, after you allow it. A value is never shown."
        action={add}
      >
        <ProblemNote problem={error} />
        <ul className={styles.card}>
          {isAdding && (
            <li>
              <SecretForm onDone={() => setAdding(false)} />
            </li>
          )}
          {secrets?.map((secret) => (
            <SecretRow key={secret.name} {...secret} />
          ))}
          {secrets?.length === 0 && (
            <li className={styles.row}>
              <Text color="gray">No tool asks for a secret. When one does, it appears here for you to fill in.</Text>
            </li>
          )}
        </ul>
      </Group>
    </>
  )
}

function SecretRow({ name, usedBy, source }: SecretSummary) {
  const [isEditing, setEditing] = useState(false)
  const clear = useAction(() => withKeyRefresh(() => call('settings.clearSecret', { name })))
  return (
    <li aria-label={name}>
      <div className={styles.row}>
        <StatusMark tone={source ? 'ready' : 'off'} />
        <div className={styles.grow}>
          <Code variant="ghost" className={styles.title}>
            {name}
          </Code>
          <p className={styles.help}>{usedBy.length > 0 ? `For ${usedBy.join(', ')}` : 'Nothing asks for it'}</p>
        </div>
        <Text size="1" color="gray">
          {source ? { vault: 'Saved', variable: 'From the environment' }[source] : 'Not set'}
        </Text>
        <QuietButton size="1" aria-expanded={isEditing} onClick={() => setEditing(!isEditing)}>
          {source ? 'Replace' : 'Set'}
        </QuietButton>
        {source === 'vault' && (
          <RemoveButton
            size="1"
            question={`Remove ${name}?`}
            consequence="Botyard cannot show it or bring it back."
            onConfirm={clear.start}
          />
        )}
      </div>
      {isEditing && <SecretForm name={name} onDone={() => setEditing(false)} />}
      {clear.error && (
        <div className={styles.form}>
          <ProblemNote problem={clear.error} />
        </div>
      )}
    </li>
  )
}

function SecretForm({ name: given, onDone }: { name?: string; onDone: () => void }) {
  const [name, setName] = useState(given ?? '')
  const [value, setValue] = useState('')
  const save = useAction(async () => {
    await withKeyRefresh(() => call('settings.setSecret', { name: name.trim(), value }))
    onDone()
  })
  return (
    <Form label={given ? `Set ${given}` : 'New secret'} onSubmit={save.start}>
      <Flex gap="2" align="end">
        {!given && <Input autoFocus label="Name" placeholder="SEARCH_API_KEY" value={name} onChange={setName} />}
        <Input autoFocus={Boolean(given)} label="Value" type="password" value={value} onChange={setValue} />
        <Button type="submit" disabled={!name.trim() || !value} loading={save.isPending}>
          Save
        </Button>
        <QuietButton onClick={onDone}>Cancel</QuietButton>
      </Flex>
      <ProblemNote problem={save.error} />
    </Form>
  )
}
