import { Button, Flex, TextField } from '@radix-ui/themes'
import { X } from 'lucide-react'
import { useState } from 'react'
import type { McpDraft } from '../../src-main/contract/ipc/mcp.ts'
import { soundsSecret } from '../../src-main/contract/mcp.ts'
import { call } from '../ipc/client.ts'
import { useAction } from '../ipc/use-action.ts'
import { AddButton, Choice, Form, Input, LongText } from '../settings/controls.tsx'
import { GhostIconButton, QuietButton } from '../ui/buttons.tsx'
import settings from '../settings/Settings.module.css'
import { withKeyRefresh } from '../settings/vault.ts'
import { ProblemNote } from '../ui/ProblemNote.tsx'
import styles from './Mcp.module.css'
import { withSplitCommand } from './paste.ts'
import { withServerRefresh } from './queries.ts'

const KINDS = { stdio: 'A program on this computer', http: 'An address (streamable HTTP)' }

interface ServerFormProps {
  initial: McpDraft
  isNew: boolean
  /** With the server's name, if it was saved. */
  onDone: (saved?: string) => void
}

export function ServerForm({ initial, isNew, onDone }: ServerFormProps) {
  const [draft, setDraft] = useState(initial)
  const edit = (changes: Partial<McpDraft>) => setDraft({ ...draft, ...changes })
  const field = draft.transport === 'http' ? 'headers' : 'env'

  const save = useAction(async () => {
    // Blank lines are dropped only from what was typed: an empty argument can be meant.
    const args = draft.args === initial.args ? draft.args : draft.args.map((line) => line.trim()).filter(Boolean)
    const pairs = draft[field].filter(({ key, value }) => key.trim() || value)
    const sent = withSplitCommand({ ...draft, args, [field]: pairs })
    if (await withServerRefresh(() => withKeyRefresh(() => call('mcp.save', { draft: sent, isNew }))))
      onDone(draft.name.trim())
  })

  return (
    <Form label={isNew ? `New server ${initial.name}`.trim() : `Edit ${initial.name}`} onSubmit={save.start}>
      <Flex gap="3">
        {isNew && <Input autoFocus label="Name" value={draft.name} onChange={(name) => edit({ name })} />}
        <Choice label="Kind" options={KINDS} value={draft.transport} onChange={(transport) => edit({ transport })} />
      </Flex>
      {draft.transport === 'http' ? (
        <Input
          label="Address"
          placeholder="https://example.com/mcp"
          value={draft.url}
          onChange={(url) => edit({ url })}
        />
      ) : (
        <>
          <Flex gap="3">
            <Input label="Command" placeholder="npx" value={draft.command} onChange={(command) => edit({ command })} />
            <Input
              label="Start in folder"
              placeholder="The workspace"
              value={draft.cwd}
              onChange={(cwd) => edit({ cwd })}
            />
          </Flex>
          <LongText
            label="Arguments, one a line"
            className={styles.code}
            rows={2}
            spellCheck={false}
            value={draft.args.join('\n')}
            onChange={(text) => edit({ args: text.split('\n') })}
          />
        </>
      )}
      <Pairs
        noun={field === 'env' ? 'Variable' : 'Header'}
        pairs={draft[field]}
        saved={isNew ? [] : initial[field].map(({ key }) => key)}
        onChange={(pairs) => edit({ [field]: pairs })}
      />
      <ProblemNote problem={save.error} />
      <Flex gap="2">
        <Button type="submit" disabled={!draft.name.trim()} loading={save.isPending}>
          Save and test
        </Button>
        <QuietButton onClick={() => onDone()}>Cancel</QuietButton>
      </Flex>
    </Form>
  )
}

interface PairsProps {
  noun: 'Variable' | 'Header'
  pairs: McpDraft['env']
  /** The keys that have a value already. */
  saved: string[]
  onChange: (pairs: McpDraft['env']) => void
}

function Pairs({ noun, pairs, saved, onChange }: PairsProps) {
  const example = noun === 'Header' ? 'Authorization' : 'API_KEY'
  return (
    <Flex direction="column" gap="2" role="group" aria-label={`${noun}s`}>
      {pairs.map(({ key, value }, index) => (
        <Flex key={index} gap="2" align="center">
          <TextField.Root
            aria-label={`${noun} ${index + 1}`}
            className={settings.grow}
            placeholder={example}
            value={key}
            onChange={(event) => onChange(pairs.with(index, { key: event.target.value, value }))}
          />
          <TextField.Root
            aria-label={`Value of ${key || `${noun.toLowerCase()} ${index + 1}`}`}
            className={settings.grow}
            type={soundsSecret(key) ? 'password' : 'text'}
            placeholder={saved.includes(key) ? 'Saved' : key === 'Authorization' ? 'Bearer, then your token' : 'Value'}
            value={value ?? ''}
            onChange={(event) => onChange(pairs.with(index, { key, value: event.target.value || undefined }))}
          />
          <GhostIconButton
            label={`Remove ${key || noun.toLowerCase()}`}
            onClick={() => onChange(pairs.toSpliced(index, 1))}
          >
            <X />
          </GhostIconButton>
        </Flex>
      ))}
      <Flex gap="3" align="center">
        <AddButton onClick={() => onChange([...pairs, { key: '' }])}>Add {noun.toLowerCase()}</AddButton>
        <p className={settings.help}>
          Headers, and variables such as API_KEY, are kept in the vault. Other variables are written to config.toml.
        </p>
      </Flex>
    </Flex>
  )
}
