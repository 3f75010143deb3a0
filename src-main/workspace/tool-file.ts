import { hash } from 'node:crypto'
import { toolDefinitionSchema, type ToolFile } from '../contract/tool-definition.ts'
import { parseYamlFile } from './yaml-file.ts'

export function parseTool(text: string, file: string, builtIn: boolean): ToolFile {
  const definition = parseYamlFile('tool', toolDefinitionSchema, { text, file }).value
  return { file, builtIn, definition, digest: hash('sha256', text) }
}
