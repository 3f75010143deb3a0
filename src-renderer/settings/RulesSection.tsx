import { Button, Checkbox, Flex, Switch, Text } from '@radix-ui/themes'
import { useState } from 'react'
import type { Problem } from '../../src-main/contract/errors.ts'
import type { Rules } from '../../src-main/contract/ipc/content.ts'
import { isListed, ownTools } from '../../src-main/contract/tool-rules.ts'
import { call, problemOf } from '../ipc/client.ts'
import { createQuery } from '../ipc/query.ts'
import { useAction } from '../ipc/use-action.ts'
import { ProblemNote } from '../ui/ProblemNote.tsx'
import { Group, Input } from './controls.tsx'
import styles from './Settings.module.css'

const useRules = createQuery(() => call('content.rules'), 'config')
const setRules = (rules: Partial<Rules>) => call('content.setRules', rules).then(useRules.getState().refresh)

const limits = {
  maxIterations: 'Steps in a run',
  timeoutSeconds: 'Time for a run',
  commandTimeoutSeconds: 'For a command',
  approvalTimeoutSeconds: 'For your answer',
} as const

export function RulesSection() {
  const { value: rules, problem } = useRules()
  if (!rules) return <ProblemNote problem={problem} />
  return (
    <>
      <Limits rules={rules} />
      <Tools rules={rules} />
    </>
  )
}

function Limits({ rules }: { rules: Rules }) {
  const [typed, setTyped] = useState<Partial<Record<keyof typeof limits, string>>>({})
  const keys = Object.keys(limits) as (keyof typeof limits)[]
  const save = useAction(async () => {
    const unfit = keys.find((key) => typed[key] !== undefined && !/^\s*[1-9]\d{0,5}\s*$/.test(typed[key]))
    if (unfit) throw new Error(`“${limits[unfit]}” must be a whole number from 1 to 999999.`)
    await setRules(Object.fromEntries(Object.entries(typed).map(([key, text]) => [key, Number(text)])))
    setTyped({})
  })
  return (
    <Group title="Usual limits" help="For a bot that sets none of its own. Times are in seconds.">
      <Flex gap="2" align="end">
        {keys.map((key) => (
          <Input
            key={key}
            label={limits[key]}
            inputMode="numeric"
            value={typed[key] ?? rules[key]}
            onChange={(text) => setTyped({ ...typed, [key]: text })}
            onKeyDown={({ key }) => key === 'Enter' && save.start()}
          />
        ))}
        <Button disabled={Object.keys(typed).length === 0} onClick={save.start}>
          Save
        </Button>
      </Flex>
      <ProblemNote problem={save.problem} />
    </Group>
  )
}

function Tools({ rules: { switchedOn, requireApproval } }: { rules: Rules }) {
  const [problem, setProblem] = useState<Problem>()
  const [typed, setTyped] = useState<string>()
  const change = (rules: Partial<Rules>) =>
    void setRules(rules).then(
      () => setProblem(undefined),
      (error) => setProblem(problemOf(error)),
    )
  const [named, others] = [true, false].map((isOwn) => requireApproval.filter((entry) => entry in ownTools === isOwn))
  const saveOthers = () => {
    if (typed !== undefined) change({ requireApproval: [...(named ?? []), ...typed.split(/[\s,]+/).filter(Boolean)] })
  }
  const ask = (tool: string, asks: boolean) =>
    change({ requireApproval: asks ? [...requireApproval, tool] : requireApproval.filter((entry) => entry !== tool) })

  return (
    <Group title="What every bot may do" help="When you are asked and give no answer in time, the answer is no.">
      <ul className={styles.card}>
        {(Object.keys(ownTools) as (keyof typeof ownTools)[]).map((tool) => (
          <li key={tool} className={styles.row} aria-label={ownTools[tool].title}>
            <Switch
              size="1"
              aria-label={ownTools[tool].title}
              checked={switchedOn[tool]}
              onCheckedChange={(isOn) => change({ switchedOn: { [tool]: isOn } })}
            />
            <span className={styles.grow}>
              {ownTools[tool].title} <span className={styles.help}>{tool}</span>
            </span>
            <Text as="label" size="1">
              <Flex gap="2">
                <Checkbox
                  size="1"
                  checked={isListed(requireApproval, tool)}
                  disabled={isListed(others ?? [], tool)}
                  onCheckedChange={(asks) => ask(tool, asks === true)}
                />
                Ask me first
              </Flex>
            </Text>
          </li>
        ))}
      </ul>
      <Input
        label="Also ask before these tools"
        help="Names, with commas between them. A * stands for any text, so mcp_* is every tool of an MCP server."
        value={typed ?? others?.join(', ')}
        onChange={setTyped}
        onBlur={saveOthers}
        onKeyDown={({ key }) => key === 'Enter' && saveOthers()}
      />
      <ProblemNote problem={problem} />
    </Group>
  )
}
