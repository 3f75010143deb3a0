import { z } from 'zod'
import type { Format } from '../contract/format-versions.ts'
import { checkYaml, yamlError } from '../contract/yaml-check.ts'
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
