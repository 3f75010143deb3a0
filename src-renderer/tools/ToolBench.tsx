import { Badge, Tabs } from '@radix-ui/themes'
import { BadgeCheck, CircleAlert } from 'lucide-react'
import { lazy, Suspense, useMemo } from 'react'
import { toolDefinitionSchema, type ToolDefinition } from '../../src-main/contract/tool-definition.ts'
import { toolPrompt } from '../../src-main/contract/tool-prompt.ts'
import { checkYaml, type YamlProblem } from '../../src-main/contract/yaml-check.ts'
import { formatCount } from '../ui/format.ts'
import { DetailPane } from '../ui/Pane.tsx'
import { isVerified, useBench, type OpenTool, type View } from './store.ts'
import { TestPanel } from './TestPanel.tsx'
import { ToolActions } from './ToolActions.tsx'
import styles from './ToolBench.module.css'
import { ToolForm } from './ToolForm.tsx'
import { ToolNotices } from './ToolNotices.tsx'

const YamlEditor = lazy(() => import('./YamlEditor.tsx'))

function check(text: string): { definition?: ToolDefinition; problems: YamlProblem[] } {
  const checked = checkYaml(text, toolDefinitionSchema)
  return checked.problems ? checked : { definition: checked.value, problems: [] }
}

export function ToolBench({ tool }: { tool: OpenTool }) {
  const view = useBench((state) => state.view)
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
            onValueChange={(view) => useBench.setState({ view: view as View })}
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
                  <button className={styles.count} onClick={() => useBench.setState({ view: 'yaml' })}>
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
