import { useQuery } from '@tanstack/react-query'
import { kindOf, unenforced } from '../../src-main/common/sandbox-kinds.ts'
import type { RunRequest } from '../../src-main/contract/run-request.ts'
import { botDefaultsQuery } from '../bots/store.ts'
import { Field } from '../ui/Field.tsx'
import { botsQuery } from '../workspace/queries.ts'
import styles from './Automations.module.css'

export type SandboxOf = (request: Pick<RunRequest, 'bot' | 'overrides'>) => string | undefined

/** Where a request would run now. */
export function useSandboxOf(): SandboxOf {
  const bots = useQuery(botsQuery).data?.items
  const defaultSandbox = useQuery(botDefaultsQuery).data?.sandbox
  return ({ bot, overrides }) =>
    overrides?.sandbox ?? bots?.find(({ id }) => id === bot)?.settings.sandbox ?? defaultSandbox
}

/** Shown only for a place that enforces less than a sandbox on this computer. */
export function SandboxField({ sandbox }: { sandbox?: string }) {
  if (!sandbox || !kindOf(sandbox).gaps) return null
  return (
    <Field label="Runs on" help={unenforced(sandbox, { network: 'bridge' }).join(' ')}>
      <p className={styles.line}>{kindOf(sandbox).label}</p>
    </Field>
  )
}
