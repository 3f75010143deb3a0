import { Button, Flex, Text } from '@radix-ui/themes'
import { useQuery } from '@tanstack/react-query'
import { ChevronDown } from 'lucide-react'
import { useState } from 'react'
import type { ModelConfig } from '../../src-main/contract/config.ts'
import type { ModelSummary } from '../../src-main/contract/ipc/models.ts'
import { call } from '../ipc/client.ts'
import { refresh, sharedQuery } from '../ipc/queries.ts'
import { useAction } from '../ipc/use-action.ts'
import { QuietButton } from '../ui/buttons.tsx'
import { ProblemNote } from '../ui/ProblemNote.tsx'
import { AddButton, Choice, Form, Group, Input } from './controls.tsx'
import styles from './Settings.module.css'

const summariesQuery = sharedQuery('models.summaries', ['config'])

const PRICES = {
  input_price: 'Input',
  output_price: 'Output',
  cache_read_price: 'Cache read',
  cache_write_price: 'Cache write',
} as const
type NumberKey = keyof typeof PRICES | 'context_tokens'

const TOOL_CALLING = { auto: 'Find out automatically', native: 'Tool calls', json: 'JSON replies' } as const

export function ModelDetails() {
  const summaries = useQuery(summariesQuery).data ?? []
  const [open, setOpen] = useState<string>()
  const [isAdding, setAdding] = useState(false)
  const add = <AddButton onClick={() => setAdding(true)}>Add model</AddButton>
  return (
    <Group
      title="Prices and context sizes"
      help="Well-known models are listed already. Set your own for any other."
      action={add}
    >
      {isAdding && (
        <div className={styles.card}>
          <DetailsForm onDone={() => setAdding(false)} />
        </div>
      )}
      <ul className={styles.card} hidden={summaries.length === 0}>
        {summaries.map((summary) => (
          <li key={summary.model}>
            <button
              className={styles.toggle}
              aria-expanded={open === summary.model}
              onClick={() => setOpen(open === summary.model ? undefined : summary.model)}
            >
              <span className={`${styles.title} ${styles.grow}`}>{summary.model}</span>
              <Text size="1" color="gray">
                {statusTextOf(summary)}
              </Text>
              <ChevronDown color="var(--gray-11)" />
            </button>
            {open === summary.model && (
              <div>
                <DetailsForm summary={summary} onDone={() => setOpen(undefined)} />
              </div>
            )}
          </li>
        ))}
      </ul>
    </Group>
  )
}

const dollars = (price = 0) =>
  price.toLocaleString('en', { style: 'currency', currency: 'USD', maximumFractionDigits: 4 })

function statusTextOf({ listed, own }: ModelSummary): string {
  const { input_price, output_price, context_tokens } = { ...listed, ...own }
  const known = input_price || output_price ? `${dollars(input_price)} in, ${dollars(output_price)} out` : 'Free'
  const price = input_price === undefined ? 'Price unknown' : known
  return context_tokens ? `${price} · ${context_tokens.toLocaleString('en')} tokens` : price
}

function DetailsForm({ summary, onDone }: { summary?: ModelSummary; onDone: () => void }) {
  const [model, setModel] = useState(summary?.model ?? '')
  const [own, setOwn] = useState<ModelConfig>(summary?.own ?? {})
  const save = useAction(async () => {
    await call('models.setDetails', { model, details: own })
    await refresh(summariesQuery)
    onDone()
  })
  const field = (key: NumberKey, label: string, limits: { min: number; step: string }) => (
    <Input
      key={key}
      type="number"
      label={label}
      {...limits}
      placeholder={((key.startsWith('cache_') ? own.input_price : undefined) ?? summary?.listed[key])?.toString()}
      defaultValue={summary?.own[key]}
      onChange={(text) => setOwn({ ...own, [key]: text ? Number(text) : undefined })}
    />
  )
  return (
    <Form label={summary?.model ?? 'New model'} onSubmit={save.start}>
      {!summary && <Input autoFocus label="Name" placeholder="provider/name" value={model} onChange={setModel} />}
      <Flex gap="3">
        {Object.entries(PRICES).map(([key, label]) => field(key as NumberKey, label, { min: 0, step: 'any' }))}
      </Flex>
      <p className={styles.help}>US dollars for a million tokens. Leave all four empty to use the listed prices.</p>
      <Flex gap="3">
        {field('context_tokens', 'Context size in tokens', { min: 1024, step: '1' })}
        <Choice
          label="How it asks for tools"
          options={TOOL_CALLING}
          value={own.tool_calling ?? 'auto'}
          onChange={(value) => setOwn({ ...own, tool_calling: value === 'auto' ? undefined : value })}
        />
      </Flex>
      <ProblemNote problem={save.error} />
      <Flex gap="2">
        <Button type="submit" disabled={!model.trim()}>
          Save
        </Button>
        <QuietButton onClick={onDone}>Cancel</QuietButton>
      </Flex>
    </Form>
  )
}
