import type { editor } from 'monaco-editor'

/** Monaco cannot read CSS variables, so these repeat Radix's colours. Text stays legible on the tints of a diff. */
const light = {
  page: '#ffffff',
  panel: '#ffffff',
  border: '#d9d9e0',
  text: '#1c2024',
  quiet: '#575b63',
  key: '#3451b2',
  value: '#14634a',
  constant: '#8a4600',
  selection: '#d2deff',
  highlight: '#edf2fe',
  added: '#30a46c',
  removed: '#e5484d',
}

const dark: typeof light = {
  page: '#111113',
  panel: '#18191b',
  border: '#363a3f',
  text: '#edeef0',
  quiet: '#b0b4ba',
  key: '#9eb1ff',
  value: '#8fdcb4',
  constant: '#ffca16',
  selection: '#253974',
  highlight: '#1d2e62',
  added: '#30a46c',
  removed: '#e5484d',
}

function themeOf(base: editor.BuiltinTheme, palette: typeof light): editor.IStandaloneThemeData {
  const paint = (foreground: string, ...tokens: string[]) => tokens.map((token) => ({ token, foreground }))
  return {
    base,
    inherit: false,
    rules: [
      ...paint(palette.text, '', 'string.yaml'),
      ...paint(palette.quiet, 'comment', 'operators'),
      ...paint(palette.key, 'type', 'keyword', 'tag', 'key', 'metatag'),
      ...paint(palette.value, 'string', 'attribute.value'),
      ...paint(palette.constant, 'number', 'constant', 'variable', 'attribute.name'),
    ],
    colors: {
      focusBorder: palette.key,
      'editor.background': palette.page,
      'editor.foreground': palette.text,
      'editor.selectionBackground': palette.selection,
      'editor.lineHighlightBackground': `${palette.border}33`,
      'editor.lineHighlightBorder': '#00000000',
      'editorLineNumber.foreground': palette.quiet,
      'editorLineNumber.activeForeground': palette.text,
      'editorLineNumber.dimmedForeground': palette.quiet,
      'editorIndentGuide.background1': `${palette.border}80`,
      'scrollbarSlider.background': `${palette.border}b0`,
      'editorWidget.background': palette.panel,
      'editorWidget.border': palette.border,
      'editorSuggestWidget.selectedBackground': palette.highlight,
      'editorSuggestWidget.selectedForeground': palette.text,
      'editorSuggestWidget.selectedIconForeground': palette.text,
      'editorSuggestWidget.highlightForeground': palette.key,
      'editorSuggestWidget.focusHighlightForeground': palette.key,
      'diffEditor.insertedLineBackground': `${palette.added}1c`,
      'diffEditor.insertedTextBackground': `${palette.added}24`,
      'diffEditor.removedLineBackground': `${palette.removed}1c`,
      'diffEditor.removedTextBackground': `${palette.removed}24`,
      'diffEditor.unchangedRegionForeground': palette.quiet,
      'diffEditor.unchangedRegionShadow': '#00000000',
    },
  }
}

export const themes = { 'botyard-light': themeOf('vs', light), 'botyard-dark': themeOf('vs-dark', dark) }
