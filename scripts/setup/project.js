import { createHash } from 'node:crypto'
import { existsSync, readdirSync, readFileSync, statSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { npm, root, say } from './shell.js'

const BUILD_INPUT = /^(src-.*|package(-lock)?\.json|electron\.vite\.config\.ts|tsconfig.*\.json)$/

const readJson = (path) => JSON.parse(readFileSync(join(root, path), 'utf8'))

export function installIfNeeded() {
  if (isInstalled()) return
  say('Installing packages…')
  npm('ci', '--include=dev', '--no-audit', '--no-fund', '--loglevel=error')
}

function isInstalled() {
  // npm writes this record last, so an install that was cut short has none.
  const record = 'node_modules/.package-lock.json'
  if (!existsSync(join(root, record))) return false
  const installed = readJson(record).packages
  return Object.entries(readJson('package-lock.json').packages).every(
    ([path, wanted]) => path === '' || wanted.optional || installed[path]?.version === wanted.version,
  )
}

export function buildIfNeeded() {
  const stamp = join(root, 'out', 'sources.sha256')
  const sources = hashSources()
  if (existsSync(stamp) && readFileSync(stamp, 'utf8') === sources) return
  say('Building…')
  npm('run', 'build')
  writeFileSync(stamp, sources)
}

function hashSources() {
  const hash = createHash('sha256')
  const files = readdirSync(root)
    .filter((name) => BUILD_INPUT.test(name))
    .flatMap(filesUnder)
    .filter((file) => !file.endsWith('.test.ts'))
  for (const file of files.sort()) hash.update(`${file}\0`).update(readFileSync(join(root, file)))
  return hash.digest('hex')
}

function filesUnder(path) {
  if (!statSync(join(root, path)).isDirectory()) return [path]
  return readdirSync(join(root, path)).flatMap((name) => filesUnder(join(path, name)))
}
