import { Checkbox } from '@radix-ui/themes'
import { useQuery } from '@tanstack/react-query'
import { useState } from 'react'
import { botsQuery } from '../workspace/queries.ts'
import styles from './Builder.module.css'
import { Option, SelectRow, type StepProps } from './controls.tsx'
import { nameOf } from './wording.ts'

const MODES = {
  none: 'Cannot delegate',
  itself: 'To helpers like itself',
  chosen: 'To helpers like itself, and bots that I choose',
  any: 'To any bot',
}
type Mode = keyof typeof MODES

export function Delegation({ bot: { id, settings }, edit }: Pick<StepProps, 'bot' | 'edit'>) {
  const bots = useQuery(botsQuery).data?.items ?? []
  // In the file, an empty choice is the same as "helpers like itself".
  const [isChoosing, setChoosing] = useState(false)
  const { delegates } = settings
  const named = delegates?.filter((entry) => entry !== '*') ?? []
  const someOrItself = named.length > 0 || isChoosing ? 'chosen' : 'itself'
  const mode: Mode = !delegates ? 'none' : delegates.includes('*') ? 'any' : someOrItself

  const rows = new Map(bots.filter((other) => other.id !== id).map((other) => [other.id, nameOf(other)]))
  for (const entry of named) if (!rows.has(entry)) rows.set(entry, entry === id ? entry : `${entry} (missing)`)

  function choose(next: Mode) {
    setChoosing(next === 'chosen')
    edit({ delegates: { none: null, itself: [], chosen: named, any: ['*'] }[next] })
  }
  function tick(other: string, isTicked: boolean) {
    setChoosing(true)
    edit({ delegates: isTicked ? [...named, other] : named.filter((entry) => entry !== other) })
  }

  return (
    <>
      <SelectRow label="Delegate" value={mode} options={MODES} onChange={choose} />
      {mode === 'chosen' && (
        <div role="group" aria-label="Bots to delegate to" className={styles.choices}>
          {[...rows].map(([other, name]) => (
            <Option
              key={other}
              control={
                <Checkbox
                  checked={named.includes(other)}
                  onCheckedChange={(checked) => tick(other, checked === true)}
                />
              }
              title={name}
            />
          ))}
        </div>
      )}
      {mode !== 'none' && (
        <p className={styles.hint}>
          A helper never has more folder or network access than this bot, and all of them draw on its limits.
        </p>
      )}
    </>
  )
}
