import { Button, Flex, Popover, Spinner, Text } from '@radix-ui/themes'
import { useQuery } from '@tanstack/react-query'
import { Check } from 'lucide-react'
import { useState, type KeyboardEvent } from 'react'
import { showSettings } from '../settings/store.ts'
import { ProblemNote } from '../ui/ProblemNote.tsx'
import { SearchField } from '../ui/SearchField.tsx'
import styles from './ModelBrowser.module.css'
import { modelId, modelListQuery, OLLAMA, providerOf, providersQuery } from './store.ts'

interface BrowserProps {
  current?: string
  defaultModel?: string
  onPick: (model?: string) => void
}

export function ModelBrowser({ current, defaultModel, onPick }: BrowserProps) {
  const { data: providers, error } = useQuery(providersQuery)
  const [chosen, choose] = useState(providerOf(current ?? defaultModel))
  if (error) return <ProblemNote problem={error} />
  const provider = providers?.find(({ name }) => name === chosen) ?? providers?.find(({ ready }) => ready)
  if (!providers || !provider) return <Spinner />
  return (
    <div className={styles.browser}>
      <div className={styles.providers} role="group" aria-label="Providers" onKeyDown={moveWithArrows}>
        {providers.map(({ name, title, ready }) => (
          <button
            key={name}
            type="button"
            className={styles.row}
            aria-current={name === provider.name}
            onClick={() => choose(name)}
          >
            <span className={styles.name}>{title}</span>
            {!ready && <span className={styles.note}>Not set up</span>}
          </button>
        ))}
        {current && defaultModel && (
          <Button type="button" size="1" variant="soft" color="gray" mt="auto" onClick={() => onPick()}>
            Use the default
          </Button>
        )}
      </div>
      <Models provider={provider.name} current={current} onPick={onPick} />
    </div>
  )
}

function Models({ provider, current, onPick }: BrowserProps & { provider: string }) {
  const { data: list, refetch } = useQuery(modelListQuery(provider))
  const [filter, setFilter] = useState('')
  const shown = list?.models.filter((name) => name.toLowerCase().includes(filter.trim().toLowerCase())) ?? []
  const pickFirst = (event: KeyboardEvent) => {
    if (event.key !== 'Enter' || !shown[0]) return
    event.preventDefault()
    onPick(modelId(provider, shown[0]))
  }
  return (
    <div className={styles.models} onKeyDown={moveWithArrows}>
      <SearchField
        autoFocus
        aria-label="Filter"
        placeholder="Filter"
        value={filter}
        onChange={(event) => setFilter(event.target.value)}
        onKeyDown={pickFirst}
      />
      <div className={styles.list}>
        {!list && <Spinner m="3" />}
        {list?.problem && (
          <Flex direction="column" gap="2" mb="2">
            <ProblemNote problem={list.problem} />
            <Flex gap="2">
              <Popover.Close>
                <Button type="button" size="1" variant="soft" onClick={() => showSettings('Models', provider)}>
                  Set it up
                </Button>
              </Popover.Close>
              <Button type="button" size="1" variant="soft" color="gray" onClick={() => void refetch()}>
                Try again
              </Button>
            </Flex>
          </Flex>
        )}
        {shown.map((name) => (
          <button key={name} type="button" className={styles.row} onClick={() => onPick(modelId(provider, name))}>
            <span className={styles.name}>{name}</span>
            {modelId(provider, name) === current && <Check aria-label="chosen" />}
          </button>
        ))}
        {list && !list.problem && shown.length === 0 && (
          <Text as="p" color="gray" m="2">
            {list.models.length > 0 ? 'No model has that in its name.' : adviceWhenEmpty(provider)}
          </Text>
        )}
      </div>
    </div>
  )
}

function adviceWhenEmpty(provider: string): string {
  if (provider === OLLAMA) return 'Ollama has no models yet. Download one in Settings.'
  const name = provider === 'azure-openai' ? 'the name of your deployment' : 'the name of a model'
  return `There is no list to choose from. Type ${provider}/ and ${name}.`
}

function moveWithArrows(event: KeyboardEvent<HTMLElement>): void {
  const step = { ArrowDown: 1, ArrowUp: -1 }[event.key]
  if (!step) return
  event.preventDefault()
  const stops = [...event.currentTarget.querySelectorAll<HTMLElement>('input, button')]
  stops[stops.indexOf(event.target as HTMLElement) + step]?.focus()
}
