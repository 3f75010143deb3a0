import { DiffEditor, type MonacoDiffEditor } from '@monaco-editor/react'
import type { editor } from 'monaco-editor'
import { useLayoutEffect, useRef } from 'react'
import { useAppearance } from '../use-appearance.ts'
import { languageOf, sharedOptions } from './monaco.ts'

interface DiffViewProps {
  path: string
  before: string
  after: string
}

/** Read-only, and as large as its parent. F7 reads the changes out one by one. */
export function DiffView(props: DiffViewProps) {
  return <FileDiff key={props.path} {...props} />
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
        ...sharedOptions,
        readOnly: true,
        tabFocusMode: true,
        ...labels,
        hideUnchangedRegions: { enabled: true },
        ignoreTrimWhitespace: false,
        renderGutterMenu: false,
        renderLineHighlight: 'none',
        renderMarginRevertIcon: false,
        renderOverviewRuler: false,
      }}
    />
  )
}
