import { hash } from 'node:crypto'
import { z } from 'zod'
import { checkYaml, toolDefinitionSchema, yamlError } from '../common/yaml-check.ts'
import type { Format } from '../contract/format-versions.ts'
import type { ToolFile } from '../contract/tool-definition.ts'
import { refuseNewer } from '../platform/stored-format.ts'

/** A tool, or the front matter of a bot or a skill, which has `linesAbove` it in its file. */
export function parseYamlFile<Value>(
  format: Format,
  schema: z.ZodType<Value>,
  { text, file, linesAbove }: { text: string; file: string; linesAbove?: number },
): { value: Value; keys: string[] } {
  const known = z.preprocess((written) => refuseNewer(format, written, file, 'botyard_version'), schema)
  const checked = checkYaml(text, known)
  if (checked.problems) throw yamlError(file, checked.problems, linesAbove)
  return checked
}

export function parseTool(text: string, file: string, builtIn: boolean): ToolFile {
  const definition = parseYamlFile('tool', toolDefinitionSchema, { text, file }).value
  return { file, builtIn, definition, digest: hash('sha256', text) }
}
