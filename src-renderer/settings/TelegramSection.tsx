import { Button, Flex, Switch } from '@radix-ui/themes'
import { useQuery } from '@tanstack/react-query'
import { useState } from 'react'
import type { TelegramSettings } from '../../src-main/contract/ipc/extensions.ts'
import { call } from '../ipc/client.ts'
import { refresh, sharedQuery } from '../ipc/queries.ts'
import { useAction } from '../ipc/use-action.ts'
import { ProblemNote } from '../ui/ProblemNote.tsx'
import { Form, Group, Input } from './controls.tsx'
import styles from './Settings.module.css'
import { StatusMark } from './StatusMark.tsx'
import { withKeyRefresh } from './vault.ts'
import { VaultCard } from './VaultCard.tsx'

const telegramQuery = sharedQuery('extensions.telegram', ['config', 'extensions.changed'])
const refreshTelegram = () => refresh(telegramQuery)

const TONES = { ready: 'ready', waiting: 'limited', failed: 'failed' } as const

export function TelegramSection() {
  const { data: telegram, error } = useQuery(telegramQuery)
  if (!telegram) return <ProblemNote problem={error} />
  return (
    <>
      <Group title="Your Telegram bot" help="Talk with the Assistant from Telegram, while Botyard is running.">
        <div className={styles.card}>
          <Connection {...telegram} />
          <div>
            <TokenForm hasToken={telegram.hasToken} />
          </div>
        </div>
        <VaultCard onlyWhenStuck />
      </Group>
      <Group title="Who is admitted" help="Write to your bot, and it tells you your ids. Enter them here.">
        <div className={styles.card}>
          <AllowedForm key={JSON.stringify([telegram.userIds, telegram.chatIds])} {...telegram} />
        </div>
      </Group>
    </>
  )
}

function Connection({ enabled, hasToken, status }: TelegramSettings) {
  const toggle = useAction(() => call('extensions.enableTelegram', { enabled: !enabled }).then(refreshTelegram))
  const off = hasToken ? 'Off' : 'Off. Save a token first.'
  return (
    <div className={styles.row}>
      <StatusMark tone={!enabled ? 'off' : status ? TONES[status.state] : 'checking'} />
      <div className={styles.grow}>
        <span className={styles.title}>Answer in Telegram</span>
        <p className={styles.help} role="status">
          {enabled ? (status?.text ?? 'Connecting…') : off}
        </p>
        <ProblemNote problem={toggle.error} />
      </div>
      <Switch
        aria-label="Answer in Telegram"
        checked={enabled}
        disabled={!enabled && !hasToken}
        onCheckedChange={toggle.start}
      />
    </div>
  )
}

function TokenForm({ hasToken }: { hasToken: boolean }) {
  const [token, setToken] = useState('')
  const save = useAction(async () => {
    await withKeyRefresh(() => call('extensions.setTelegramToken', { token }))
    setToken('')
    await refreshTelegram()
  })
  return (
    <Form label="Set the token" onSubmit={save.start}>
      <Flex gap="2" align="end">
        <Input
          label="Bot token"
          type="password"
          placeholder={hasToken ? 'Saved. Enter another to replace it' : '123456:ABC-def'}
          value={token}
          onChange={setToken}
        />
        <Button type="submit" disabled={!token.trim()} loading={save.isPending}>
          Save token
        </Button>
      </Flex>
      <p className={styles.help}>Send /newbot to @BotFather in Telegram to get one. It is kept in the vault.</p>
      <ProblemNote problem={save.error} />
    </Form>
  )
}

const wordsIn = (text: string) => text.split(/[\s,]+/).filter(Boolean)

function AllowedForm({ userIds, chatIds, admitsAnyone }: TelegramSettings) {
  const [users, setUsers] = useState(userIds.join(', '))
  const [chats, setChats] = useState(chatIds.join(', '))
  const save = useAction(() => {
    const allowed = { userIds: wordsIn(users).map(Number), chatIds: wordsIn(chats).map(Number) }
    return call('extensions.allowInTelegram', allowed).then(refreshTelegram)
  })
  const wrong = wordsIn(`${users} ${chats}`).find((word) => !/^-?\d{1,15}$/.test(word))
  const mistake = { code: 'bad-id', message: `"${wrong}" is not an id.`, hint: 'Give numbers, with commas between.' }
  const isChanged = users !== userIds.join(', ') || chats !== chatIds.join(', ')
  const whenEmpty = admitsAnyone
    ? 'Anyone is admitted now, because config.toml turns require_authorized off. Saving turns it on.'
    : 'With both empty, no one is admitted.'
  return (
    <Form label="Admitted ids" onSubmit={save.start}>
      <Flex gap="2" align="end">
        <Input label="User ids" value={users} onChange={setUsers} />
        <Input label="Chat ids" value={chats} onChange={setChats} />
        <Button type="submit" disabled={Boolean(wrong) || !(isChanged || admitsAnyone)} loading={save.isPending}>
          Save ids
        </Button>
      </Flex>
      <p className={styles.help}>A message must match each list that is not empty. {whenEmpty}</p>
      <ProblemNote problem={wrong ? mistake : save.error} />
    </Form>
  )
}
