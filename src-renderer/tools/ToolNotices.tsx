import { Info, TriangleAlert, X } from 'lucide-react'
import type { ReactNode } from 'react'
import type { ToolDefinition } from '../../src-main/contract/tool-definition.ts'
import { GhostIconButton, QuietButton } from '../ui/buttons.tsx'
import { baseName } from '../ui/format.ts'
import { ProblemNote } from '../ui/ProblemNote.tsx'
import { setDraft } from './drafts.ts'
import { runOrShowError, save, useOutcome, type OpenTool } from './store.ts'
import styles from './ToolDetail.module.css'

export function ToolNotices({ tool, definition }: { tool: OpenTool; definition?: ToolDefinition }) {
  const { problem, notes = [] } = useOutcome()
  const { file, saved, draft, usedBy } = tool
  const isInConflict = draft && saved !== undefined && saved !== draft.basedOn
  const isRenamed = definition && !tool.problem && definition.name !== tool.name

  function keepMine() {
    setDraft(file, { text: tool.text, basedOn: saved ?? '' })
    runOrShowError(() => save(file))
  }
  function takeTheirs() {
    setDraft(file)
    useOutcome.setState({}, true)
  }

  return (
    <div className={styles.notices}>
      {!(isInConflict && problem?.code === 'changed-outside') && <ProblemNote problem={problem} />}
      {saved === undefined && <ProblemNote problem={tool.problem} />}
      {notes.length > 0 && (
        <div className={styles.notice} role="status">
          <Info />
          <span>{notes.join(' ')}</span>
          <GhostIconButton label="Dismiss" onClick={() => useOutcome.setState({}, true)}>
            <X />
          </GhostIconButton>
        </div>
      )}
      {isInConflict && (
        <Warning text="Another program changed this file while you were editing.">
          <QuietButton size="1" onClick={takeTheirs}>
            Use its version
          </QuietButton>
          <QuietButton size="1" onClick={keepMine}>
            Save mine over it
          </QuietButton>
        </Warning>
      )}
      {definition?.tool_type === 'external' && (
        <div className={styles.notice} role="note">
          <TriangleAlert />
          <span>
            This tool runs on this computer, outside the sandbox, with all of your rights. You are asked to trust it
            before it runs, and again after any change.
          </span>
        </div>
      )}
      {tool.isGone && <Warning text="Another program deleted this file. Save to bring it back with your edits." />}
      {tool.hiddenBy && (
        <Warning text={`Bots get ${baseName(tool.hiddenBy)} from your workspace instead, which has the same name.`} />
      )}
      {isRenamed && usedBy.length > 0 && (
        <Warning text={`After renaming it, tick this tool again in ${usedBy.join(', ')}.`} />
      )}
    </div>
  )
}

function Warning({ text, children }: { text: string; children?: ReactNode }) {
  return (
    <div className={styles.notice} role="alert">
      <TriangleAlert />
      <span>{text}</span>
      {children}
    </div>
  )
}
