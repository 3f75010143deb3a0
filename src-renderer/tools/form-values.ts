import { isMap } from 'yaml'
import { itemsAt, readDocument, textAt, type YamlPath } from '../../src-main/common/tool-text.ts'

const TEXT_KEYS = ['name', 'tool_type', 'description', 'usage_instructions_to_llm'] as const
const LIST_KEYS = [
  'command',
  'install_commands',
  'verify_commands',
  'env_variables',
  'setup_commands',
  'uninstall_commands',
] as const
type TextKey = (typeof TEXT_KEYS)[number]
export type ListKey = (typeof LIST_KEYS)[number]

export interface FileValues {
  src: string
  dest: string
  permissions: string
}

type FormValues = Record<TextKey, string> & Record<ListKey, string[]> & { files_to_copy: FileValues[] }

/** Half-filled text is fine. `undefined` when the text holds something that no field could show. */
export function formValuesOf(text: string): FormValues | undefined {
  const document = readDocument(text)
  if (!document) return undefined
  const unsupported: unknown[] = []
  function orDefault<Value>(value: Value | undefined, instead: Value): Value {
    if (value === undefined) unsupported.push(instead)
    return value ?? instead
  }
  const read = (...path: YamlPath) => orDefault(textAt(document, path), '')
  const items = (key: string) => orDefault(itemsAt(document, key), [])

  const values = Object.fromEntries<unknown>([
    ...TEXT_KEYS.map((key) => [key, read(key)] as const),
    ...LIST_KEYS.map((key) => [key, items(key).map((_, index) => read(key, index))] as const),
  ]) as FormValues
  values.files_to_copy = items('files_to_copy').map((item, index) => {
    if (!isMap(item)) unsupported.push(item)
    const part = (key: keyof FileValues) => read('files_to_copy', index, key)
    return { src: part('src'), dest: part('dest'), permissions: part('permissions') }
  })
  return unsupported.length === 0 ? values : undefined
}
