import { spawn, spawnSync } from 'node:child_process'
import { once } from 'node:events'
import { chmodSync, mkdtempSync, rmSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { text } from 'node:stream/consumers'
import { buildIfNeeded, installIfNeeded } from './setup/project.js'
import { root, runScript, say } from './setup/shell.js'
import { report, runVitest } from './setup/suites.js'

const backendSuite = (...names) => ['--config', 'e2e/backends/vitest.config.ts', ...names]

const SSH = ['openssh-server', 'openssh-client']

/** Ordinary tests that go through the built command line to whichever engine DOCKER_HOST names. */
const DOCKER_TESTS = ['company-network', 'images', 'review', 'sandbox'].map((name) => `e2e/${name}.test.ts`)

/** A service is a script with `start DIR`, which prints exports, and `stop DIR`. */
const BACKENDS = {
  ssh: {
    packages: SSH,
    suites: [['src-main/environments/ssh/', 'src-main/environments/local/', 'e2e/hosts.test.ts']],
  },
  podman: {
    // An ssh:// address needs the docker command at its far end.
    packages: ['mmdebstrap', 'runc', 'procps', 'libdevmapper1.02.1', 'libglib2.0-0', 'gnupg', 'docker.io', ...SSH],
    service: 'scripts/private-podman.sh',
    suites: [backendSuite('backends/podman'), DOCKER_TESTS],
  },
  kubernetes: {
    // Its script installs what it needs.
    packages: [],
    service: 'scripts/private-cluster.sh',
    suites: [backendSuite('backends/kubernetes')],
  },
}

// A signal must not end this process before it has stopped what it started.
const interruption = new AbortController()
for (const signal of ['SIGINT', 'SIGTERM', 'SIGHUP']) {
  process.on(signal, () => interruption.abort(new Error('The tests were interrupted.')))
}

await runScript(async () => {
  const names = chosen(process.argv.slice(2))
  installPackages(names.flatMap((name) => BACKENDS[name].packages))
  installIfNeeded()
  buildIfNeeded()

  const counts = []
  const failures = []
  for (const name of names) {
    say(`\nTesting ${name}…`)
    try {
      await whileRunning(BACKENDS[name].service, async (variables) => {
        for (const args of BACKENDS[name].suites) counts.push(await runVitest(args, variables))
      })
    } catch (error) {
      counts.push({ passed: 0, failed: 1, skipped: 0 })
      failures.push(`${name}: ${error.message}`)
    }
    interruption.signal.throwIfAborted()
  }
  return report(counts, failures)
})

function chosen(names) {
  const known = Object.keys(BACKENDS)
  const unknown = names.find((name) => !known.includes(name))
  if (unknown) throw new Error(`There is no backend "${unknown}". Choose from ${known.join(', ')}.`)
  if (process.platform !== 'linux' || process.getuid() !== 0) throw new Error('These tests need root on Debian 12.')
  return names.length > 0 ? [...new Set(names)] : known
}

function installPackages(packages) {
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

async function whileRunning(service, action) {
  if (!service) return action({})
  const folder = mkdtempSync(join(tmpdir(), 'botyard-backend-'))
  // Some tests run as an ordinary user.
  chmodSync(folder, 0o755)
  try {
    await action(variablesIn(await control(service, 'start', folder, interruption.signal)))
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

function variablesIn(exports) {
  const { stdout } = spawnSync('bash', ['-c', `${exports}\nenv -0`], { encoding: 'utf8' })
  return Object.fromEntries(stdout.split('\0').flatMap((entry) => (entry ? [entry.split(/=(.*)/s, 2)] : [])))
}
