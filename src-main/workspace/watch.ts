import { relative, sep } from 'node:path'
import { watch } from 'chokidar'

const AREAS = new Map([
  ['agents', 'bots'],
  ['tools', 'tools'],
  ['skills', 'content'],
  ['prompts', 'content'],
  ['config.toml', 'config'],
] as const)
export type Area = 'bots' | 'tools' | 'config' | 'content'

/** Returns the way to stop watching. */
export function watchWorkspace(home: string, onChange: (area: Area) => void): () => Promise<void> {
  const areaOf = (path: string) => AREAS.get(relative(home, path).split(sep)[0] as 'agents')
  const watcher = watch(home, {
    depth: 2,
    ignoreInitial: true,
    ignored: (path) => relative(home, path) !== '' && !areaOf(path),
    // An editor may empty a file before it writes it.
    awaitWriteFinish: { stabilityThreshold: 60, pollInterval: 20 },
  })
  watcher.on('all', (_event, path) => {
    const area = areaOf(path)
    if (area) onChange(area)
  })
  // The window also reads the files again whenever it gets the focus.
  watcher.on('error', () => {})
  return () => watcher.close()
}
