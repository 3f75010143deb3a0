import { useQuery } from '@tanstack/react-query'
import { withChanges } from '../../src-main/common/bot-settings.ts'
import type { ShownBot } from '../../src-main/contract/bot.ts'
import { useMenuCommand } from '../app/menu.ts'
import { DetailPane } from '../ui/Pane.tsx'
import { ProblemNote } from '../ui/ProblemNote.tsx'
import { QuietButton } from '../ui/buttons.tsx'
import { BotActions } from './BotActions.tsx'
import styles from './Builder.module.css'
import { FolderStep } from './FolderStep.tsx'
import { JobStep } from './JobStep.tsx'
import { LimitsStep } from './LimitsStep.tsx'
import { ModelStep } from './ModelStep.tsx'
import { RunPanel } from './RunPanel.tsx'
import { ToolsStep } from './ToolsStep.tsx'
import { Note, type StepProps } from './controls.tsx'
import { openDialog } from './dialog-store.ts'
import { botDefaultsQuery, discardDraft, editBot, saveDrafts, type Draft } from './store.ts'
import { useBotContext } from './use-bot-context.ts'
import { useWarmSandbox } from './use-warm-sandbox.ts'
import { nameOf } from './wording.ts'

export function Builder({ saved, draft }: { saved: ShownBot; draft?: Draft }) {
  const bot = withChanges(saved, draft?.changes ?? {})
  const context = useBotContext(bot.settings)
  useWarmSandbox(bot)
  const configError = useQuery(botDefaultsQuery).error
  const step: StepProps = { bot, context, edit: (changes) => editBot(saved, changes) }
  useMenuCommand('save', () => (bot.builtIn ? openDialog({ kind: 'copy', bot }) : void saveDrafts(bot.id)))

  return (
    <DetailPane title={nameOf(bot)} actions={<BotActions bot={bot} draft={draft} />}>
      {draft?.problem && (
        <div className={styles.unsaved}>
          <ProblemNote title="Your edits are not saved" problem={draft.problem} />
          <QuietButton onClick={() => void saveDrafts(bot.id)}>Try again</QuietButton>
          <QuietButton onClick={() => discardDraft(bot.id)}>Discard my edits</QuietButton>
        </div>
      )}
      <div className={styles.builder}>
        <div className={styles.steps} onBlur={() => draft && !draft.problem && void saveDrafts()}>
          <ProblemNote problem={configError} />
          {bot.warnings.map((warning) => (
            <Note key={warning}>{warning.replace(`${bot.file}: `, '')}</Note>
          ))}
          <JobStep {...step} />
          <FolderStep {...step} />
          <ToolsStep {...step} />
          <ModelStep {...step} />
          <LimitsStep {...step} />
        </div>
        <RunPanel bot={bot} context={context} />
      </div>
    </DetailPane>
  )
}
