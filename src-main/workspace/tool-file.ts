import { hash } from 'node:crypto'
import { toolDefinitionSchema, type ToolFile } from '../contract/tool-definition.ts'
import { checkYaml, yamlError } from '../contract/yaml-check.ts'

export function parseTool(text: string, file: string, builtIn: boolean): ToolFile {
  const checked = checkYaml(text, toolDefinitionSchema)
  if (checked.problems) throw yamlError(file, checked.problems)
  return { file, builtIn, definition: checked.value, digest: hash('sha256', text) }
}
