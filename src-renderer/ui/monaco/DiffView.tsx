import { DiffEditor, Editor, type MonacoDiffEditor } from '@monaco-editor/react'
import type { editor } from 'monaco-editor'
import { useLayoutEffect, useRef } from 'react'
import { useAppearance } from '../use-appearance.ts'
import './DiffView.css'
import { languageOf, sharedOptions } from './monaco.ts'

interface DiffViewProps {
  path: string
  before: string
  after: string
}

/** Read-only, and as large as its parent. F7 reads the changes out one by one. */
export function DiffView(props: DiffViewProps) {
  return props.before && props.after ? <FileDiff key={props.path} {...props} /> : <WholeFile {...props} />
}

// The signs stand between the line numbers and the text, and need room of their own there.
const readOnly = {
  ...sharedOptions,
  folding: false,
  lineDecorationsWidth: 26,
  readOnly: true,
  tabFocusMode: true,
  renderLineHighlight: 'none',
} as const

/** All added, or all removed. To Monaco an empty side has one line, which a diff would mark as changed. */
function WholeFile({ path, before, after }: DiffViewProps) {
  const [side, change] = after ? ['after', 'insert'] : ['before', 'delete']
  const text = after || before
  const lastLine = text.split(/\r\n?|\n/).length - Number(/[\r\n]$/.test(text))
  const range = { startLineNumber: 1, startColumn: 1, endLineNumber: lastLine, endColumn: 1 }
  const options = {
    isWholeLine: true,
    className: `line-${change}`,
    marginClassName: `gutter-${change}`,
    linesDecorationsClassName: `${change}-sign codicon codicon-diff-${after ? 'insert' : 'remove'}`,
  }

  return (
    <Editor
      key={`${path} ${side} ${lastLine}`}
      value={text}
      language={languageOf(path)}
      theme={`botyard-${useAppearance()}`}
      loading={null}
      saveViewState={false}
      onMount={(editor) => editor.createDecorationsCollection([{ range, options }])}
      options={{ ...readOnly, ariaLabel: `${path}, ${side}` }}
    />
  )
}

function FileDiff({ path, before, after }: DiffViewProps) {
  const mounted = useRef<MonacoDiffEditor>(null)
  const labels: editor.IDiffEditorConstructionOptions = {
    originalAriaLabel: `${path}, before`,
    modifiedAriaLabel: `${path}, after`,
  }

  // The wrapper would dispose of the texts while the editor still shows them, which throws.
  useLayoutEffect(
    () => () => {
      const texts = mounted.current?.getModel()
      mounted.current?.setModel(null)
      texts?.original.dispose()
      texts?.modified.dispose()
    },
    [],
  )

  function onMount(diff: MonacoDiffEditor) {
    mounted.current = diff
    // Monaco forgets the labels that it was created with.
    diff.updateOptions(labels)
  }

  return (
    <DiffEditor
      original={before}
      modified={after}
      language={languageOf(path)}
      theme={`botyard-${useAppearance()}`}
      loading={null}
      keepCurrentOriginalModel
      keepCurrentModifiedModel
      onMount={onMount}
      options={{
        ...readOnly,
        ...labels,
        hideUnchangedRegions: { enabled: true },
        ignoreTrimWhitespace: false,
        renderGutterMenu: false,
        renderMarginRevertIcon: false,
        renderOverviewRuler: false,
      }}
    />
  )
}
