import { buildIfNeeded, installIfNeeded } from './setup/project.js'
import { DOCKER_PACKAGES, installPackages, interruption, requireRoot, whileRunning } from './setup/services.js'
import { runScript, say } from './setup/shell.js'
import { report, runVitest } from './setup/suites.js'

const backendSuite = (...names) => ['--config', 'e2e/backends/vitest.config.ts', ...names]

const SSH = ['openssh-server', 'openssh-client']

/** Ordinary tests that go through the built command line to whichever engine DOCKER_HOST names. */
const DOCKER_TESTS = ['company-network', 'images', 'review', 'sandbox'].map((name) => `e2e/${name}.test.ts`)

/** A service is a script with `start DIR`, which prints exports, and `stop DIR`. */
const BACKENDS = {
  ssh: {
    // A specialist on a host can ask for a sandbox.
    packages: [...SSH, ...DOCKER_PACKAGES],
    service: 'scripts/private-docker.sh',
    suites: [['src-main/environments/ssh/', 'src-main/environments/local/', 'e2e/hosts.test.ts']],
  },
  podman: {
    // An ssh:// address needs the docker command at its far end.
    packages: ['mmdebstrap', 'runc', 'procps', 'libdevmapper1.02.1', 'libglib2.0-0', 'gnupg', 'docker.io', ...SSH],
    service: 'scripts/private-podman.sh',
    suites: [backendSuite('backends/podman'), ['--no-file-parallelism', ...DOCKER_TESTS]],
  },
  kubernetes: {
    // Its script installs what it needs.
    packages: [],
    service: 'scripts/private-cluster.sh',
    suites: [backendSuite('backends/kubernetes')],
  },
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
  requireRoot()
  return names.length > 0 ? [...new Set(names)] : known
}
