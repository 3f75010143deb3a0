import { BadgeCheck, CircleAlert } from 'lucide-react'
import { Badge, Tabs } from '@radix-ui/themes'
import { lazy, Suspense, useMemo } from 'react'
import { toolPrompt } from '../../src-main/common/tool-words.ts'
import { checkYaml, toolDefinitionSchema, type YamlProblem } from '../../src-main/common/yaml-check.ts'
import type { ToolDefinition } from '../../src-main/contract/tool-definition.ts'
import { DetailPane } from '../ui/Pane.tsx'
import { formatCount } from '../ui/format.ts'
import { TestPanel } from './TestPanel.tsx'
import { ToolActions } from './ToolActions.tsx'
import styles from './ToolDetail.module.css'
import { ToolForm } from './ToolForm.tsx'
import { ToolNotices } from './ToolNotices.tsx'
import { isVerified, useToolView, type OpenTool, type View } from './store.ts'

const YamlEditor = lazy(() => import('./YamlEditor.tsx'))

function check(text: string): { definition?: ToolDefinition; problems: YamlProblem[] } {
  const checked = checkYaml(text, toolDefinitionSchema)
  return checked.problems ? checked : { definition: checked.value, problems: [] }
}

export function ToolDetail({ tool }: { tool: OpenTool }) {
  const view = useToolView((state) => state.view)
  const { definition, problems } = useMemo(() => check(tool.text), [tool.text])
  const isReadable = tool.saved !== undefined || tool.draft !== undefined

  const actions = (
    <>
      {isVerified(tool) && (
        <Badge color="green" highContrast>
          <BadgeCheck />
          Verified
        </Badge>
      )}
      <ToolActions tool={tool} isValid={definition !== undefined} />
    </>
  )
  return (
    <DetailPane title={tool.name} actions={actions}>
      <ToolNotices tool={tool} definition={definition} />
      {isReadable && (
        <>
          <Tabs.Root
            className={styles.views}
            value={view}
            onValueChange={(view) => useToolView.setState({ view: view as View })}
          >
            <div className={styles.tabBar}>
              <Tabs.List size="1" aria-label="Views">
                <Tabs.Trigger value="form">Form</Tabs.Trigger>
                <Tabs.Trigger value="yaml">YAML</Tabs.Trigger>
                <Tabs.Trigger value="prompt">What the model gets</Tabs.Trigger>
              </Tabs.List>
              <span className={styles.aside}>
                {tool.builtIn ? 'Built in. Duplicate it to make changes.' : usersOf(tool)}
              </span>
              {problems.length > 0 && (
                <Badge asChild color="red" highContrast>
                  <button className={styles.count} onClick={() => useToolView.setState({ view: 'yaml' })}>
                    <CircleAlert />
                    {formatCount(problems.length, 'problem')}
                  </button>
                </Badge>
              )}
            </div>
            <Tabs.Content value="form" className={styles.content} tabIndex={-1}>
              <ToolForm tool={tool} problems={problems} />
            </Tabs.Content>
            <Tabs.Content value="yaml" className={styles.content} tabIndex={-1}>
              <Suspense>
                <YamlEditor tool={tool} problems={problems} />
              </Suspense>
            </Tabs.Content>
            <Tabs.Content value="prompt" className={styles.prompt}>
              <p>
                {definition
                  ? "This is added to the bot's instructions, and is all that the model knows about the tool."
                  : 'Fix the problems in this tool to see what the model gets.'}
              </p>
              {definition && <pre>{toolPrompt(definition)}</pre>}
            </Tabs.Content>
          </Tabs.Root>
          <TestPanel tool={tool} definition={definition} />
        </>
      )}
    </DetailPane>
  )
}

const usersOf = ({ usedBy }: OpenTool) => (usedBy.length > 0 ? `Used by ${usedBy.join(', ')}` : '')
