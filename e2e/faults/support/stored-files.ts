import { readdirSync, readFileSync } from 'node:fs'
import { extname, join } from 'node:path'
import { parse as parseToml } from 'smol-toml'
import { parse as parseYaml } from 'yaml'

const parsers = { '.json': JSON.parse, '.toml': parseToml, '.yaml': parseYaml }

/** The documents below `folder` that are empty or do not parse. Logs are left to Botyard, which skips half a line. */
export function brokenFilesIn(folder: string): string[] {
  return readdirSync(folder, { recursive: true, encoding: 'utf8' }).filter((path) => {
    const parse = parsers[extname(path)]
    if (!parse) return false
    try {
      return !parse(readFileSync(join(folder, path), 'utf8'))
    } catch {
      return true
    }
  })
}
