import { CircleAlert } from 'lucide-react'
import { Editor } from '@monaco-editor/react'
import { useEffect, useState } from 'react'
import { parseDocument } from 'yaml'
import type { YamlPath } from '../../src-main/common/tool-text.ts'
import { offsetOf, type YamlProblem } from '../../src-main/common/yaml-check.ts'
import { useMenuCommand } from '../app/menu.ts'
import { monaco, sharedOptions } from '../ui/monaco/monaco.ts'
import { useAppearance } from '../ui/use-appearance.ts'
import styles from './YamlEditor.module.css'
import { edit, type OpenTool } from './store.ts'
import { useJumpTarget, useVerifications } from './verifications.ts'
import { TOOL_SCHEME } from './yaml-providers.ts'

type CodeEditor = monaco.editor.IStandaloneCodeEditor

const options = {
  ...sharedOptions,
  ariaLabel: 'Tool definition. Press Escape and then Tab to leave.',
  tabSize: 2,
  detectIndentation: false,
  quickSuggestions: { other: true, strings: true, comments: false },
  wordBasedSuggestions: 'off',
  wrappingIndent: 'indent',
  readOnlyMessage: { value: 'This tool is built in. Duplicate it to make changes.' },
} satisfies monaco.editor.IStandaloneEditorConstructionOptions

export default function YamlEditor({ tool, problems }: { tool: OpenTool; problems: YamlProblem[] }) {
  const { file, text, builtIn } = tool
  const [editor, setEditor] = useState<CodeEditor>()
  const [line, setLine] = useState(1)
  const jump = useJumpTarget((state) => state.to)
  const verification = useVerifications((all) => all[file])
  const { failedAt, problem: failure } = verification?.text === text ? verification : {}

  useMenuCommand('find', () => void editor?.getAction('actions.find')?.run())

  useEffect(() => {
    const model = editor?.getModel()
    if (!editor || !model) return
    const failed = failedAt && failure && positionOf(model, failedAt)
    const all = failed ? [{ line: failed.lineNumber, column: failed.column, ...failure }] : problems
    monaco.editor.setModelMarkers(
      model,
      'botyard',
      all.map((problem) => markerOf(model, problem)),
    )
    const tint = { isWholeLine: true, className: styles.failedLine }
    const tinted = editor.createDecorationsCollection(
      failed ? [{ range: monaco.Range.fromPositions(failed), options: tint }] : [],
    )
    return () => tinted.clear()
  }, [editor, problems, failedAt, failure])

  useEffect(() => {
    const model = editor?.getModel()
    if (!editor || !model || jump?.file !== file) return
    useJumpTarget.setState({}, true)
    goTo(editor, positionOf(model, jump.path))
  }, [editor, jump, file])

  function onMount(editor: CodeEditor) {
    editor.getModel()?.setEOL(monaco.editor.EndOfLineSequence.LF)
    editor.onDidChangeCursorPosition(({ position }) => setLine(position.lineNumber))
    editor.onKeyDown(({ keyCode }) => {
      const { Escape, Tab, Shift } = monaco.KeyCode
      if (keyCode !== Tab && keyCode !== Shift) editor.updateOptions({ tabFocusMode: keyCode === Escape })
    })
    editor.onDidBlurEditorText(() => editor.updateOptions({ tabFocusMode: false }))
    setEditor(editor)
  }

  return (
    <div className={styles.editor}>
      <div className={styles.text}>
        <Editor
          path={`${TOOL_SCHEME}:/open.yaml`}
          language="yaml"
          value={text}
          theme={`botyard-${useAppearance()}`}
          loading={null}
          saveViewState={false}
          options={{ ...options, readOnly: builtIn }}
          onMount={onMount}
          onChange={(value = '') => !builtIn && edit(tool, value)}
        />
      </div>
      {problems.length > 0 && (
        <ul className={styles.problems} aria-label="Problems">
          {problems.map(({ line, column, message, hint }, index) => (
            <li key={index}>
              <button onClick={() => editor && goTo(editor, { lineNumber: line, column })}>
                <CircleAlert />
                <span>
                  <b>Line {line}</b> {message} <span className={styles.hint}>{hint}</span>
                </span>
              </button>
            </li>
          ))}
        </ul>
      )}
      <div className={styles.footer}>
        <span>Ctrl+Space suggests keys · Esc, then Tab, leaves the editor</span>
        <span aria-label="Cursor" role="note">
          Line {line}
        </span>
      </div>
    </div>
  )
}

function positionOf(model: monaco.editor.ITextModel, path: YamlPath): monaco.Position {
  return model.getPositionAt(offsetOf(parseDocument(model.getValue()), path))
}

function goTo(editor: CodeEditor, position: monaco.IPosition): void {
  editor.setPosition(position)
  editor.revealPositionInCenterIfOutsideViewport(position, monaco.editor.ScrollType.Immediate)
  editor.focus()
}

function markerOf(model: monaco.editor.ITextModel, problem: YamlProblem): monaco.editor.IMarkerData {
  const { lineNumber, column } = model.validatePosition({ lineNumber: problem.line, column: problem.column })
  return {
    severity: monaco.MarkerSeverity.Error,
    message: [problem.message, problem.hint].filter(Boolean).join('\n'),
    startLineNumber: lineNumber,
    startColumn: column,
    endLineNumber: lineNumber,
    endColumn: model.getLineMaxColumn(lineNumber),
  }
}
