import { spawn, spawnSync } from 'node:child_process'
import { once } from 'node:events'
import { chmodSync, existsSync, mkdtempSync, rmSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { text } from 'node:stream/consumers'
import { root, say } from './shell.js'

// A signal must not end this process before it has stopped what it started.
export const interruption = new AbortController()
for (const signal of ['SIGINT', 'SIGTERM', 'SIGHUP']) {
  process.on(signal, () => interruption.abort(new Error('The tests were interrupted.')))
}

export const DOCKER_PACKAGES = ['docker.io', 'mmdebstrap', 'procps']
export const WINDOW_PACKAGES = [
  'xvfb',
  'fonts-liberation',
  'libasound2',
  'libgbm1',
  'libgtk-3-0',
  'libnss3',
  'libxss1',
  'libxtst6',
]

export const isRootOnDebian = () => process.getuid?.() === 0 && existsSync('/etc/debian_version')

export function requireRoot() {
  if (!isRootOnDebian()) throw new Error('These tests need root on Debian 12.')
}

export function installPackages(packages) {
  const statusOf = (name) => spawnSync('dpkg-query', ['-Wf', '${db:Status-Status}', name], { encoding: 'utf8' }).stdout
  const missing = [...new Set(packages)].filter((name) => statusOf(name) !== 'installed')
  if (missing.length === 0) return
  say(`Installing ${missing.join(', ')}…`)
  const env = { ...process.env, DEBIAN_FRONTEND: 'noninteractive' }
  for (const args of [['update'], ['install', '--yes', '--no-install-recommends', ...missing]]) {
    const { status } = spawnSync('apt-get', ['-qq', ...args], { env, stdio: ['ignore', 'ignore', 'inherit'] })
    if (status !== 0) throw new Error(`"apt-get ${args.join(' ')}" failed.`)
  }
}

/** `action` gets the variables that the service exports, and its folder. */
export async function whileRunning(service, action) {
  if (!service) return action({})
  const folder = mkdtempSync(join(tmpdir(), 'botyard-backend-'))
  // Some tests run as an ordinary user.
  chmodSync(folder, 0o755)
  try {
    return await action(variablesIn(await control(service, 'start', folder, interruption.signal)), folder)
  } finally {
    await control(service, 'stop', folder)
    rmSync(folder, { recursive: true, force: true })
  }
}

/** In a process group of its own, so that Ctrl+C cannot cut a `stop` short. */
async function control(service, verb, folder, signal) {
  signal?.throwIfAborted()
  const child = spawn(join(root, service), [verb, folder], { stdio: ['ignore', 'pipe', 'inherit'], detached: true })
  const end = () => child.exitCode === null && process.kill(-child.pid, 'SIGTERM')
  signal?.addEventListener('abort', end)
  try {
    const [output, [status]] = await Promise.all([text(child.stdout), once(child, 'exit')])
    signal?.throwIfAborted()
    if (status !== 0) throw new Error(`"${service} ${verb} ${folder}" failed.`)
    return output
  } finally {
    signal?.removeEventListener('abort', end)
  }
}

/** Only those, so that the variables of two services can be joined. */
function variablesIn(exports) {
  const { stdout } = spawnSync('bash', ['-c', `env -0; printf '\\1'\n${exports}\nenv -0`], { encoding: 'utf8' })
  const [before, after] = stdout.split('\x01').map((list) => list.split('\0'))
  return Object.fromEntries(after.filter((entry) => !before.includes(entry)).map((entry) => entry.split(/=(.*)/s, 2)))
}
