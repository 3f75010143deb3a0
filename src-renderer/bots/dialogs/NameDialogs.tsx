import { RadioGroup, TextField } from '@radix-ui/themes'
import { useQuery } from '@tanstack/react-query'
import { useState } from 'react'
import type { ShownBot } from '../../../src-main/contract/bot.ts'
import { call } from '../../ipc/client.ts'
import { botsQuery } from '../../workspace/queries.ts'
import { Option } from '../controls.tsx'
import styles from '../Builder.module.css'
import { changesOf, discardDraft, editBot, saveDrafts, selectBot, showInList } from '../store.ts'
import { nameOf, rankOf } from '../wording.ts'
import { BotActionDialog } from './BotActionDialog.tsx'

/** No file has this name. */
const BLANK = '/'

function NameField({ name, onChange }: { name: string; onChange: (name: string) => void }) {
  return (
    <label className={styles.limit}>
      Name
      <TextField.Root
        placeholder="Invoice clerk"
        maxLength={100}
        value={name}
        onFocus={(event) => event.target.select()}
        onChange={(event) => onChange(event.target.value)}
      />
    </label>
  )
}

export function showBot(bot: ShownBot, replaces?: string): void {
  showInList(bot, replaces)
  selectBot(bot.id)
}

export function NewBotDialog() {
  const [name, setName] = useState('')
  const [from, setFrom] = useState(BLANK)
  const builtIns = useQuery(botsQuery).data?.items.filter((bot) => bot.builtIn) ?? []
  builtIns.sort((a, b) => rankOf(a) - rankOf(b))
  const starts = [
    { id: BLANK, title: 'Blank', detail: 'You describe its job.' },
    ...builtIns.map((bot) => ({ id: bot.id, title: nameOf(bot), detail: bot.settings.description })),
  ]
  const run = async () => showBot(await call('bots.create', { name, from: from === BLANK ? undefined : from }))
  return (
    <BotActionDialog
      title="New bot"
      description="Its changes to your files will wait for your review, unless you choose otherwise."
      action={{ label: 'Create', disabled: !name.trim(), run }}
    >
      <NameField name={name} onChange={setName} />
      <div className={styles.limit}>
        <span>Start from</span>
        <RadioGroup.Root
          aria-label="Start from"
          className={`${styles.choices} ${styles.starts}`}
          value={from}
          onValueChange={setFrom}
        >
          {starts.map(({ id, title, detail }) => (
            <Option key={id} control={<RadioGroup.Item value={id} />} title={title} detail={detail} />
          ))}
        </RadioGroup.Root>
      </div>
    </BotActionDialog>
  )
}

export function CopyDialog({ bot }: { bot: ShownBot }) {
  const [name, setName] = useState(bot.builtIn ? `My ${nameOf(bot).toLowerCase()} bot` : `${nameOf(bot)} copy`)
  const becomesReview = bot.builtIn && !changesOf(bot.id).access

  async function run() {
    await saveDrafts()
    showBot(await call('bots.create', { name, from: bot.id, changes: changesOf(bot.id) }))
    if (bot.builtIn) discardDraft(bot.id)
  }

  return (
    <BotActionDialog
      title={bot.builtIn ? 'Save as my bot' : 'Duplicate bot'}
      description={`The new bot starts with what is on screen.${becomesReview ? ' Its changes to your files will wait for your review.' : ''}`}
      action={{ label: bot.builtIn ? 'Save' : 'Duplicate', disabled: !name.trim(), run }}
    >
      <NameField name={name} onChange={setName} />
    </BotActionDialog>
  )
}

export function RenameDialog({ bot }: { bot: ShownBot }) {
  const [name, setName] = useState(nameOf(bot))

  async function run() {
    await saveDrafts(bot.id)
    const renamed = await call('bots.rename', { bot: bot.id, name })
    const unsaved = changesOf(bot.id)
    discardDraft(bot.id)
    showBot(renamed, bot.id)
    if (Object.keys(unsaved).length > 0) editBot(renamed, unsaved)
  }

  return (
    <BotActionDialog
      title="Rename bot"
      description="Its file is renamed too, so a command that names this bot will need the new name."
      action={{ label: 'Rename', disabled: !name.trim(), run }}
    >
      <NameField name={name} onChange={setName} />
    </BotActionDialog>
  )
}
