import { hash } from 'node:crypto'
import { chmodSync, mkdirSync, readdirSync, readFileSync, writeFileSync } from 'node:fs'
import { dirname, join, relative } from 'node:path'
import { fileURLToPath } from 'node:url'

export const fixtureOf = (version: number) => fileURLToPath(new URL(`../fixtures/version-${version}`, import.meta.url))

export function filesIn(folder: string): string[] {
  const entries = readdirSync(folder, { recursive: true, withFileTypes: true }).filter((entry) => entry.isFile())
  return entries.map(({ parentPath, name }) => relative(folder, join(parentPath, name)).replaceAll('\\', '/'))
}

/** Copies the fixture as if this user had made it in `root`: only paths, owners and names that hash a path differ. */
export function copyFixture(root: string, version = 1): void {
  const fixture = fixtureOf(version)
  const home = join(root, 'workspace')
  const moved = (_: string, value: unknown) => {
    if (typeof value === 'string' && value.startsWith('/fixture/')) return join(root, value.slice('/fixture/'.length))
    return value?.uid === 0 ? { uid: process.getuid?.() ?? 0, gid: process.getgid?.() ?? 0 } : value
  }
  const namedAfter = {
    'workspace/verified': join(home, 'tools', 'greet.yaml'),
    'config/botyard/trusted-tools': `${home}\0${join(home, 'tools', 'today.yaml')}`,
  }
  for (const path of filesIn(fixture)) {
    const bytes = readFileSync(join(fixture, path))
    const records = path.endsWith('.jsonl') ? String(bytes).split('\n') : path.endsWith('.json') && [String(bytes)]
    const subject = namedAfter[dirname(path)]
    const file = join(root, subject ? `${dirname(path)}/${hash('sha256', subject)}.json` : path)
    const relocate = (text: string) => (text.includes('"/fixture/') ? JSON.stringify(JSON.parse(text, moved)) : text)
    mkdirSync(dirname(file), { recursive: true })
    writeFileSync(file, records ? records.map(relocate).join('\n') : bytes)
    chmodSync(file, 0o644)
  }
}
