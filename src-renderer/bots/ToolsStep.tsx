import { Checkbox } from '@radix-ui/themes'
import { isToolPath } from '../../src-main/contract/bot-changes.ts'
import { useDockerState } from '../settings/store.ts'
import { ProblemNote } from '../ui/ProblemNote.tsx'
import { BrokenFiles } from '../workspace/BrokenFiles.tsx'
import { useTools } from '../workspace/store.ts'
import { toolNamed } from './abilities.ts'
import styles from './Builder.module.css'
import { Note, Step, type StepProps } from './controls.tsx'
import { listOf } from './wording.ts'

export function ToolsStep({ bot, edit, around }: StepProps) {
  const { value: listing, problem } = useTools()
  const dockerIsDown = useDockerState((query) => query.value?.ready === false)
  const { tools } = around
  const named = bot.settings.tools ?? []

  const rows = [
    ...tools.map((tool) => ({
      name: tool.definition.name,
      detail: tool.definition.description,
      entries: named.filter((entry) => toolNamed(entry, tools) === tool),
    })),
    ...[...new Set(listing ? named : [])]
      .filter((entry) => !toolNamed(entry, tools))
      .map((entry) => ({
        name: entry,
        detail: isToolPath(entry) ? 'A tool file that this bot names.' : 'Missing. Add it under Tools, or untick it.',
        entries: [entry],
      })),
  ]
  const toInstall = named.filter((entry) => toolNamed(entry, tools)?.definition.install_commands.length)

  function toggle({ name, entries }: (typeof rows)[number]) {
    const next = entries.length > 0 ? named.filter((entry) => !entries.includes(entry)) : [...named, name]
    edit({ tools: next.length > 0 ? next : null })
  }

  return (
    <Step number={3} title="Tools">
      <div className={styles.choices}>
        {rows.map((row) => (
          <label key={row.name} className={styles.choice}>
            <Checkbox checked={row.entries.length > 0} onCheckedChange={() => toggle(row)} />
            <span className={styles.title}>{row.name}</span>
            <span className={styles.hint}>{row.detail}</span>
          </label>
        ))}
      </div>
      {toInstall.length > 0 && (around.withoutDocker || dockerIsDown) && (
        <Note>
          {listOf(toInstall)} {toInstall.length > 1 ? 'need' : 'needs'} Docker.{' '}
          {dockerIsDown ? 'It is not running: see Settings.' : 'Choose it as the sandbox, under Limits.'}
        </Note>
      )}
      <ProblemNote problem={problem} />
      <BrokenFiles files={listing?.broken} />
    </Step>
  )
}
