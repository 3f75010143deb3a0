import type { RunRequest } from '../../src-main/contract/run-request.ts'
import { SANDBOX_LABELS, unenforced } from '../../src-main/contract/sandbox-kinds.ts'
import { useBotDefaults } from '../bots/store.ts'
import { Field } from '../ui/Field.tsx'
import { useBots } from '../workspace/store.ts'
import styles from './Automations.module.css'

export type PlaceOf = (request: Pick<RunRequest, 'bot' | 'sandbox'>) => string | undefined

/** Where a request would run now. */
export function usePlaceOf(): PlaceOf {
  const bots = useBots((query) => query.value?.items)
  const usual = useBotDefaults((query) => query.value?.sandbox)
  return ({ bot, sandbox }) => sandbox ?? bots?.find(({ id }) => id === bot)?.settings.sandbox ?? usual
}

/** Shown only for a place that enforces less than a sandbox on this computer. */
export function PlaceField({ place }: { place?: string }) {
  if (place !== 'local' && place !== 'ssh' && place !== 'kubernetes') return null
  return (
    <Field label="Runs on" help={unenforced(place, { network: 'bridge' }).join(' ')}>
      <p className={styles.line}>{SANDBOX_LABELS[place]}</p>
    </Field>
  )
}
