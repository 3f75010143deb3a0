import { NotebookText } from 'lucide-react'
import { Checkbox } from '@radix-ui/themes'
import { useQuery } from '@tanstack/react-query'
import { isToolPath } from '../../src-main/common/bot-settings.ts'
import { isUnconfined, kindOf, needsDocker } from '../../src-main/common/sandbox-kinds.ts'
import { call } from '../ipc/client.ts'
import { dockerQuery } from '../settings/store.ts'
import { useDrafts } from '../tools/drafts.ts'
import { ProblemNote } from '../ui/ProblemNote.tsx'
import { QuietButton } from '../ui/buttons.tsx'
import { BrokenFiles } from '../workspace/BrokenFiles.tsx'
import { toolsQuery } from '../workspace/queries.ts'
import styles from './Builder.module.css'
import { Delegation } from './Delegation.tsx'
import { ServerChoices } from './ServerChoices.tsx'
import { SkillChoices } from './SkillChoices.tsx'
import { toolNamed } from './abilities.ts'
import { Note, Option, Step, type StepProps } from './controls.tsx'
import { openDialog, runOrShowError } from './dialog-store.ts'
import { formatList } from './wording.ts'

export function ToolsStep({ bot, edit, context }: StepProps) {
  const { data: listing, error } = useQuery(toolsQuery)
  const dockerIsDown = useQuery(dockerQuery).data?.ready === false
  const { tools } = context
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
  const drafts = useDrafts()
  const unsaved = named.filter((entry) => (toolNamed(entry, tools)?.file ?? '') in drafts)
  const hasMemory = named.some((entry) => toolNamed(entry, tools)?.definition.provides === 'memory')

  const showNotes = () =>
    runOrShowError('The notes cannot be read', async () => {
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
      {unsaved.length > 0 && (
        <Note>
          Your edits to {formatList(unsaved)} are not saved, so the bot does not get them. Save them under Tools.
        </Note>
      )}
      {toInstall.length > 0 && (context.withoutDocker || (dockerIsDown && needsDocker(context.sandbox))) && (
        <Note>
          {formatList(toInstall)} {toInstall.length > 1 ? 'need' : 'needs'} Docker.{' '}
          {dockerIsDown ? 'It is not running: see Settings.' : 'Choose it under “Where it runs”.'}
        </Note>
      )}
      {toInstall.length > 0 && isUnconfined(context.sandbox) && (
        <Note>
          {formatList(toInstall)} will be installed on {kindOf(context.sandbox).place}, with your own rights.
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
      <ServerChoices bot={bot} edit={edit} context={context} />
      <Delegation bot={bot} edit={edit} />
      <ProblemNote problem={error} />
      <BrokenFiles files={listing?.broken} />
    </Step>
  )
}
