import { Button, Checkbox, Flex, Switch, Text } from '@radix-ui/themes'
import { useState } from 'react'
import { useMutation, useQuery } from '@tanstack/react-query'
import { ownTools, type OwnTool } from '../../src-main/contract/content.ts'
import type { IpcOutput } from '../../src-main/contract/ipc.ts'
import type { Rules } from '../../src-main/contract/ipc/content.ts'
import { call } from '../ipc/client.ts'
import { refresh, sharedQuery } from '../ipc/queries.ts'
import { useAction } from '../ipc/use-action.ts'
import { ProblemNote } from '../ui/ProblemNote.tsx'
import styles from './Settings.module.css'
import { Group, Input } from './controls.tsx'

const rulesQuery = sharedQuery('content.rules', ['config'])
const setRules = (rules: Partial<Rules>) => call('content.setRules', rules).then(() => refresh(rulesQuery))

const limits = {
  maxIterations: 'Steps in a run',
  timeoutSeconds: 'Time for a run',
  commandTimeoutSeconds: 'For a command',
  approvalTimeoutSeconds: 'For your answer',
} as const

export function RulesSection() {
  const { data: rules, error } = useQuery(rulesQuery)
  if (!rules) return <ProblemNote problem={error} />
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
    const invalid = keys.find((key) => typed[key] !== undefined && !/^\s*[1-9]\d{0,5}\s*$/.test(typed[key]))
    if (invalid) throw new Error(`“${limits[invalid]}” must be a whole number from 1 to 999999.`)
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
      <ProblemNote problem={save.error} />
    </Group>
  )
}

function Tools({ rules: { switchedOn, requireApproval, askedByPattern } }: { rules: IpcOutput<'content.rules'> }) {
  const { mutate: change, error } = useMutation({ mutationFn: setRules })
  const [typed, setTyped] = useState<string>()
  const [named, others] = [true, false].map((isOwn) => requireApproval.filter((entry) => entry in ownTools === isOwn))
  const saveOthers = () => {
    if (typed !== undefined) change({ requireApproval: [...(named ?? []), ...typed.split(/[\s,]+/).filter(Boolean)] })
  }
  const ask = (tool: string, asks: boolean) =>
    change({ requireApproval: asks ? [...requireApproval, tool] : requireApproval.filter((entry) => entry !== tool) })

  return (
    <Group title="What every bot may do" help="When you are asked and give no answer in time, the answer is no.">
      <ul className={styles.card}>
        {(Object.keys(ownTools) as OwnTool[]).map((tool) => (
          <li key={tool} className={styles.row} aria-label={ownTools[tool]}>
            <Switch
              size="1"
              aria-label={ownTools[tool]}
              checked={switchedOn[tool]}
              onCheckedChange={(isOn) => change({ switchedOn: { [tool]: isOn } })}
            />
            <span className={styles.grow}>
              {ownTools[tool]} <span className={styles.help}>{tool}</span>
            </span>
            <Text as="label" size="1">
              <Flex gap="2">
                <Checkbox
                  size="1"
                  checked={requireApproval.includes(tool) || askedByPattern.includes(tool)}
                  disabled={askedByPattern.includes(tool)}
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
      <ProblemNote problem={error} />
    </Group>
  )
}
