import { Spinner } from '@radix-ui/themes'
import { Circle, CircleCheck, CircleX, History } from 'lucide-react'
import { useEffect, useRef } from 'react'
import { toolStageSchema, type ToolDefinition, type ToolStage } from '../../src-main/contract/tool-definition.ts'
import type { StepStatus } from '../../src-main/contract/workbench.ts'
import { ProblemNote } from '../ui/ProblemNote.tsx'
import { Terminal, type TerminalHandle } from '../ui/Terminal.tsx'
import type { OpenTool } from './store.ts'
import styles from './TestPanel.module.css'
import { jumpTo, markKey, stageKeys, useVerifications, verifyOutput } from './verifications.ts'

const marks = {
  waiting: { label: 'Not run', icon: <Circle /> },
  going: { label: 'Running', icon: <Spinner /> },
  ok: { label: 'Passed', icon: <CircleCheck /> },
  cached: { label: 'Already installed', icon: <History /> },
  failed: { label: 'Failed', icon: <CircleX /> },
}

export function VerifyView({ tool, definition }: { tool: OpenTool; definition?: ToolDefinition }) {
  const verification = useVerifications((all) => all[tool.file])
  const current = verification?.text === tool.text ? verification : undefined
  const steps = definition ? toolStageSchema.options.flatMap((stage) => stepsOf(definition, stage)) : []

  function statusOf(stage: ToolStage, index: number): StepStatus | 'waiting' {
    const status = current?.marks[markKey(stage, index)] ?? current?.marks[markKey(stage)]
    return !status || (status === 'going' && !current?.going) ? 'waiting' : status
  }

  return (
    <div className={styles.verify}>
      <div className={styles.steps}>
        {steps.length === 0 && <p>{definition ? 'This tool has no commands.' : 'Fix the problems above first.'}</p>}
        <ol aria-label="Steps">
          {steps.map(({ stage, index, label }) => (
            <Step
              key={markKey(stage, index)}
              {...{ stage, label }}
              status={statusOf(stage, index)}
              onSelect={() => jumpTo(tool.file, [stageKeys[stage], index])}
            />
          ))}
        </ol>
      </div>
      {verification ? (
        <section className={styles.output} aria-label="Verify output">
          {current?.problem && current.problem.code !== 'stopped' && (
            <div className={styles.problem} tabIndex={0}>
              <ProblemNote problem={current.problem} />
            </div>
          )}
          <Output key={verification.startedAt} file={tool.file} />
        </section>
      ) : (
        <div className={styles.output}>
          <p>
            {definition?.tool_type === 'external'
              ? 'Verify runs each step on this computer, outside the sandbox, once you trust the tool.'
              : 'Verify runs each step in a clean sandbox, and shows its output here. It uses none of your folders.'}
          </p>
        </div>
      )}
    </div>
  )
}

function stepsOf(definition: ToolDefinition, stage: ToolStage) {
  return definition[stageKeys[stage]].map((item, index) => ({
    stage,
    index,
    label: typeof item === 'string' ? item.trim() : `${item.src} → ${item.dest}`,
  }))
}

interface StepProps {
  stage: ToolStage
  label: string
  status: keyof typeof marks
  onSelect: () => void
}

function Step({ stage, label, status, onSelect }: StepProps) {
  const row = useRef<HTMLLIElement>(null)
  useEffect(() => {
    if (status === 'going' || status === 'failed') row.current?.scrollIntoView({ block: 'nearest' })
  }, [status])
  const mark = marks[status]
  return (
    <li ref={row}>
      <button className={styles.step} data-status={status} title={`${mark.label}: ${label}`} onClick={onSelect}>
        <span role="img" aria-label={mark.label}>
          {mark.icon}
        </span>
        <span className={styles.stage}>{stage}</span>
        <code>{label}</code>
      </button>
    </li>
  )
}

function Output({ file }: { file: string }) {
  const terminal = useRef<TerminalHandle>(null)
  useEffect(() => {
    const pieces = verifyOutput.getState()[file] ?? []
    let shown = 0
    function show() {
      if (shown < pieces.length) terminal.current?.write(pieces.slice(shown).join(''))
      shown = pieces.length
    }
    show()
    return verifyOutput.subscribe(show)
  }, [file])
  return <Terminal ref={terminal} />
}
