import { monaco } from '../ui/monaco/monaco.ts'
import { completionsAt, helpAt } from './yaml-assist.ts'

/** Other YAML, such as a file in a diff, is no tool. */
export const TOOL_SCHEME = 'tool'
const selector = { language: 'yaml', scheme: TOOL_SCHEME }

monaco.languages.registerCompletionItemProvider(selector, {
  provideCompletionItems(model, position) {
    const { startColumn, endColumn } = model.getWordAtPosition(position) ?? model.getWordUntilPosition(position)
    const range = new monaco.Range(position.lineNumber, startColumn, position.lineNumber, endColumn)
    const suggestions = completionsAt(model.getValue(), model.getOffsetAt(position)).map(({ label, insert, help }) => ({
      label,
      range,
      insertText: insert,
      documentation: help,
      kind: monaco.languages.CompletionItemKind.Property,
    }))
    return { suggestions }
  },
})

monaco.languages.registerHoverProvider(selector, {
  provideHover(model, position) {
    const help = helpAt(model.getValue(), model.getOffsetAt(position))
    return help ? { contents: [{ value: help }] } : undefined
  },
})
