import { Checkbox } from '@radix-ui/themes'
import { matchesAny } from '../../src-main/common/names.ts'
import styles from './Builder.module.css'
import { Option, type StepProps } from './controls.tsx'

export function ServerChoices({ bot, edit, context: { servers } }: StepProps) {
  if (!servers) return null
  const named = bot.settings.mcp_servers ?? []
  const names = servers.map(({ name }) => name)
  const missing = named.filter((entry) => entry !== '*' && !names.some((name) => matchesAny([entry], name)))
  const rows = [
    ...servers.map(({ name, enabled }) => ({
      name,
      detail: enabled ? 'Runs outside the sandbox.' : 'Switched off in Settings.',
    })),
    ...[...new Set(missing)].map((name) => ({ name, detail: 'Missing. Add it in Settings, or untick it.' })),
  ]
  if (rows.length === 0) return null

  function tick(name: string, isTicked: boolean) {
    // A glob that covers it gives way to the other servers that it covers.
    const without = named.flatMap((entry) =>
      matchesAny([entry], name) ? names.filter((other) => other !== name && matchesAny([entry], other)) : entry,
    )
    const next = [...new Set(isTicked ? [...named, name] : without)]
    edit({ mcp_servers: next.length > 0 ? next : null })
  }
  return (
    <>
      <span>MCP servers</span>
      <div role="group" aria-label="MCP servers" className={styles.choices}>
        {rows.map(({ name, detail }) => (
          <Option
            key={name}
            control={
              <Checkbox checked={matchesAny(named, name)} onCheckedChange={(checked) => tick(name, checked === true)} />
            }
            title={name}
            caution={detail}
          />
        ))}
      </div>
    </>
  )
}
