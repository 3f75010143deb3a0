import { Button, Flex, Text, TextArea } from '@radix-ui/themes'
import { useMutation, useQuery } from '@tanstack/react-query'
import { ClipboardPaste } from 'lucide-react'
import { useState } from 'react'
import type { Problem } from '../../src-main/contract/errors.ts'
import type { McpDraft } from '../../src-main/contract/ipc/mcp.ts'
import { call, problemOf } from '../ipc/client.ts'
import { AddButton, Form, Group } from '../settings/controls.tsx'
import { QuietButton } from '../ui/buttons.tsx'
import settings from '../settings/Settings.module.css'
import { VaultCard } from '../settings/VaultCard.tsx'
import { ProblemNote } from '../ui/ProblemNote.tsx'
import styles from './Mcp.module.css'
import { BLANK, parsePasted } from './paste.ts'
import { serversQuery, withServerRefresh } from './queries.ts'
import { ServerForm } from './ServerForm.tsx'
import { ServerRow } from './ServerRow.tsx'

export function ServerList() {
  const { data: servers, error } = useQuery(serversQuery)
  const [opened, setOpened] = useState<string>()
  const [isPasting, setPasting] = useState(false)
  const [drafts, setDrafts] = useState<{ id: string; draft: McpDraft }[]>([])
  const test = useMutation({ mutationFn: (name: string) => withServerRefresh(() => call('mcp.test', { name })) })

  function begin(added: McpDraft[]) {
    setPasting(false)
    setDrafts([...drafts, ...added.map((draft) => ({ id: crypto.randomUUID(), draft }))])
  }

  function finish(id: string, name?: string) {
    setDrafts((all) => all.filter((other) => other.id !== id))
    if (name === undefined) return
    setOpened(name)
    test.mutate(name)
  }

  const actions = (
    <Flex gap="2">
      <QuietButton size="1" onClick={() => setPasting(true)}>
        <ClipboardPaste /> Paste JSON
      </QuietButton>
      <AddButton onClick={() => begin([BLANK])}>Add server</AddButton>
    </Flex>
  )
  return (
    <Group
      title="Servers"
      help="A server gives bots more tools. It runs outside the sandbox, with all of your rights, so add only those that you trust. Tick it under Tools in each bot that may use it."
      action={actions}
    >
      <ProblemNote problem={error ?? test.error} />
      <ul className={settings.card}>
        {isPasting && (
          <li>
            <PasteForm onDone={begin} />
          </li>
        )}
        {drafts.map(({ id, draft }) => (
          <li key={id}>
            <ServerForm isNew initial={draft} onDone={(name) => finish(id, name)} />
          </li>
        ))}
        {servers?.map((server) => (
          <ServerRow
            key={server.name}
            server={server}
            isOpen={opened === server.name}
            onToggle={() => setOpened(opened === server.name ? undefined : server.name)}
          />
        ))}
        {servers?.length === 0 && !isPasting && drafts.length === 0 && (
          <li className={settings.row}>
            <Text color="gray">No servers yet. Paste the JSON from a server's instructions, or add one by hand.</Text>
          </li>
        )}
      </ul>
      {(drafts.length > 0 || opened !== undefined) && <VaultCard onlyWhenStuck />}
    </Group>
  )
}

function PasteForm({ onDone }: { onDone: (drafts: McpDraft[]) => void }) {
  const [text, setText] = useState('')
  const [problem, setProblem] = useState<Problem>()
  function read() {
    try {
      onDone(parsePasted(text))
    } catch (error) {
      setProblem(problemOf(error))
    }
  }
  return (
    <Form label="Paste servers" onSubmit={read}>
      <TextArea
        autoFocus
        aria-label="JSON"
        className={styles.code}
        rows={9}
        spellCheck={false}
        placeholder={'{ "mcpServers": { "name": { "command": "npx", "args": ["…"] } } }'}
        value={text}
        onChange={(event) => setText(event.target.value)}
      />
      <ProblemNote problem={problem} />
      <Flex gap="2" align="center">
        <Button type="submit" disabled={!text.trim()}>
          Continue
        </Button>
        <QuietButton onClick={() => onDone([])}>Cancel</QuietButton>
        <p className={settings.help}>You check each server before it is saved.</p>
      </Flex>
    </Form>
  )
}
