import { Checkbox } from '@radix-ui/themes'
import { NotebookText } from 'lucide-react'
import { isToolPath } from '../../src-main/contract/bot-changes.ts'
import { isUnconfined } from '../../src-main/contract/sandbox-kinds.ts'
import { call } from '../ipc/client.ts'
import { useDockerState } from '../settings/store.ts'
import { QuietButton } from '../ui/buttons.tsx'
import { ProblemNote } from '../ui/ProblemNote.tsx'
import { BrokenFiles } from '../workspace/BrokenFiles.tsx'
import { useTools } from '../workspace/store.ts'
import { toolNamed } from './abilities.ts'
import styles from './Builder.module.css'
import { Note, Option, Step, type StepProps } from './controls.tsx'
import { Delegation } from './Delegation.tsx'
import { attempt, openDialog } from './dialog-store.ts'
import { ServerChoices } from './ServerChoices.tsx'
import { SkillChoices } from './SkillChoices.tsx'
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
      isExternal: tool.definition.tool_type === 'external',
      entries: named.filter((entry) => toolNamed(entry, tools) === tool),
    })),
    ...[...new Set(listing ? named : [])]
      .filter((entry) => !toolNamed(entry, tools))
      .map((entry) => ({
        name: entry,
        detail: isToolPath(entry) ? 'A tool file that this bot names.' : 'Missing. Add it under Tools, or untick it.',
        isExternal: false,
        entries: [entry],
      })),
  ]
  const toInstall = named.filter((entry) => {
    const definition = toolNamed(entry, tools)?.definition
    return definition?.tool_type === 'internal' && definition.install_commands.length > 0
  })
  const hasMemory = named.some((entry) => toolNamed(entry, tools)?.definition.provides === 'memory')

  const showNotes = () =>
    attempt('The notes cannot be read', async () => {
      openDialog({ kind: 'notes', bot, notes: await call('bots.notes', { bot: bot.id }) })
    })

  function toggle({ name, entries }: (typeof rows)[number]) {
    const next = entries.length > 0 ? named.filter((entry) => !entries.includes(entry)) : [...named, name]
    edit({ tools: next.length > 0 ? next : null })
  }

  return (
    <Step number={3} title="Tools">
      <div className={styles.choices}>
        {rows.map((row) => (
          <Option
            key={row.name}
            control={<Checkbox checked={row.entries.length > 0} onCheckedChange={() => toggle(row)} />}
            title={row.name}
            detail={row.detail}
            caution={row.isExternal ? 'Runs on this computer, outside the sandbox.' : undefined}
          />
        ))}
      </div>
      {toInstall.length > 0 && (around.withoutDocker || (dockerIsDown && around.sandbox === 'docker')) && (
        <Note>
          {listOf(toInstall)} {toInstall.length > 1 ? 'need' : 'needs'} Docker.{' '}
          {dockerIsDown ? 'It is not running: see Settings.' : 'Choose it under “Where it runs”.'}
        </Note>
      )}
      {toInstall.length > 0 && isUnconfined(around.sandbox) && (
        <Note>
          {listOf(toInstall)} will be installed on {around.sandbox === 'local' ? 'this computer' : 'the SSH host'}, with
          your own rights.
        </Note>
      )}
      {hasMemory && (
        <div className={styles.row}>
          <span>Memory</span>
          <div className={styles.inline}>
            <QuietButton onClick={showNotes}>
              <NotebookText /> Notes…
            </QuietButton>
            <span className={styles.hint}>What it kept from earlier runs.</span>
          </div>
        </div>
      )}
      <SkillChoices bot={bot} edit={edit} />
      <ServerChoices bot={bot} edit={edit} around={around} />
      <Delegation bot={bot} edit={edit} />
      <ProblemNote problem={problem} />
      <BrokenFiles files={listing?.broken} />
    </Step>
  )
}
