import { Button } from '@radix-ui/themes'
import { useQuery } from '@tanstack/react-query'
import {
  Box,
  FileCog,
  KeyRound,
  Languages,
  Plug,
  Puzzle,
  Send,
  Sparkles,
  BookOpen,
  ListChecks,
  ScrollText,
} from 'lucide-react'
import { call } from '../ipc/client.ts'
import { lazyComponent } from '../ui/lazy-component.tsx'
import { DetailPane, ListPane, ListRow } from '../ui/Pane.tsx'
import { ProblemNote } from '../ui/ProblemNote.tsx'
import { ExtensionsSection } from './ExtensionsSection.tsx'
import { LanguagesSection } from './LanguagesSection.tsx'
import { ModelsSection } from './ModelsSection.tsx'
import { PromptsSection } from './PromptsSection.tsx'
import { RulesSection } from './RulesSection.tsx'
import { SandboxSection } from './SandboxSection.tsx'
import { SecretsSection } from './SecretsSection.tsx'
import styles from './Settings.module.css'
import { SkillsSection } from './SkillsSection.tsx'
import { configQuery, useSection, type Section } from './store.ts'
import { TelegramSection } from './TelegramSection.tsx'

// Its list has the main process load the MCP client.
const McpSection = lazyComponent(async () => (await import('../mcp/ServerList.tsx')).ServerList)

const sections = {
  Models: { Icon: Sparkles, detail: 'Providers and their keys', View: ModelsSection },
  Secrets: { Icon: KeyRound, detail: 'The vault and tool secrets', View: SecretsSection },
  Sandbox: { Icon: Box, detail: 'Where bots work, and limits', View: SandboxSection },
  Rules: { Icon: ListChecks, detail: 'Limits, tools and approvals', View: RulesSection },
  Prompts: { Icon: ScrollText, detail: 'What every bot is told', View: PromptsSection },
  Skills: { Icon: BookOpen, detail: 'Instructions that bots load', View: SkillsSection },
  'MCP servers': { Icon: Plug, detail: 'Tools from other programs', View: McpSection },
  Extensions: { Icon: Puzzle, detail: 'Your own code', View: ExtensionsSection },
  Telegram: { Icon: Send, detail: 'Chat from your phone', View: TelegramSection },
  Languages: { Icon: Languages, detail: 'For reading forms', View: LanguagesSection },
}

export function SettingsScreen() {
  const current = useSection((state) => state.section)
  const { data: config, error } = useQuery(configQuery)
  const { View } = sections[current]
  const showFile = (
    <Button size="1" variant="ghost" color="gray" onClick={() => void call('settings.showConfig')}>
      <FileCog /> Show config.toml
    </Button>
  )
  return (
    <>
      <ListPane title="Settings">
        {Object.entries(sections).map(([name, { Icon, detail }]) => (
          <ListRow
            key={name}
            icon={<Icon />}
            title={name}
            detail={detail}
            selected={name === current}
            // The open provider may hold a key that is typed and not yet saved.
            onSelect={() => useSection.setState({ section: name as Section })}
          />
        ))}
      </ListPane>
      <DetailPane title={current} actions={showFile}>
        <div className={styles.scroller} key={current}>
          <div className={styles.page}>
            <ProblemNote title="config.toml has a mistake, and is left as it is until you correct it" problem={error} />
            {(!error || current === 'Secrets' || current === 'Languages') && <View />}
            {!error &&
              config?.warnings.map((warning) => (
                <p key={warning} className={styles.help}>
                  {warning}
                </p>
              ))}
          </div>
        </div>
      </DetailPane>
    </>
  )
}
