import { ChevronRight } from 'lucide-react'
import { Checkbox } from '@radix-ui/themes'
import type { GuardRule } from '../../src-main/contract/settings.ts'
import styles from './Builder.module.css'
import { NumberField, Step, type StepProps } from './controls.tsx'

export function LimitsStep({ bot: { settings }, edit, context: { defaults } }: StepProps) {
  const off = settings.guard_off ?? []
  const rules = defaults?.guardRules ?? []

  function block(rule: GuardRule, isBlocked: boolean) {
    const next = isBlocked ? off.filter((other) => other !== rule) : [...off, rule]
    edit({ guard_off: next.length > 0 ? next : null })
  }

  return (
    <Step number={5} title="Limits">
      <div className={styles.limits}>
        <NumberField
          label="Steps"
          value={settings.max_tool_iterations}
          defaultValue={defaults?.max_tool_iterations}
          max={100_000}
          onChange={(max_tool_iterations) => edit({ max_tool_iterations })}
        />
        <NumberField
          label="Seconds"
          value={settings.timeout_seconds}
          defaultValue={defaults?.timeout_seconds}
          max={2_000_000}
          onChange={(timeout_seconds) => edit({ timeout_seconds })}
        />
        <NumberField
          label="Tokens a step"
          value={settings.max_new_tokens}
          defaultValue={defaults?.max_new_tokens}
          max={10_000_000}
          onChange={(max_new_tokens) => edit({ max_new_tokens })}
        />
        <NumberField
          label="Tokens in all"
          value={settings.max_total_tokens}
          defaultValue="No limit"
          max={1_000_000_000_000}
          onChange={(max_total_tokens) => edit({ max_total_tokens })}
        />
        <NumberField
          label="US dollars"
          value={settings.max_cost_usd}
          defaultValue="No limit"
          max={1_000_000_000}
          isMoney
          onChange={(max_cost_usd) => edit({ max_cost_usd })}
        />
      </div>
      <p className={styles.hint}>A step is one reply from the model. A token is about a word.</p>

      <label className={styles.tick}>
        <Checkbox
          checked={settings.ask_before_commands ?? false}
          onCheckedChange={(checked) => edit({ ask_before_commands: checked === true || null })}
        />
        Ask me before each command
      </label>

      <details className={styles.rules}>
        <summary>
          <ChevronRight /> Safety rules
          <span className={styles.hint}>
            {off.length > 0 ? `${new Set(off).size} of ${rules.length} off` : 'All on'}
          </span>
        </summary>
        <div role="group" aria-label="Commands to block">
          <p className={styles.hint}>What is ticked is blocked, and the bot is told a safer way.</p>
          {rules.map(({ rule, title }) => (
            <label key={rule} className={styles.tick}>
              <Checkbox checked={!off.includes(rule)} onCheckedChange={(checked) => block(rule, checked === true)} />
              {title}
            </label>
          ))}
        </div>
      </details>
    </Step>
  )
}
