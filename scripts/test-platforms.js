import { findElectron } from './setup/electron-runtime.js'
import { buildIfNeeded, installIfNeeded } from './setup/project.js'
import { DOCKER_PACKAGES, installPackages, requireRoot, whileRunning, WINDOW_PACKAGES } from './setup/services.js'
import { runScript, say } from './setup/shell.js'
import { report, runVitest } from './setup/suites.js'

const journeys = (name) => ['--config', 'e2e/platforms/vitest.config.ts', name]

const PLATFORMS = {
  wine: {
    packages: ['wine', 'wine64', 'binutils-mingw-w64-x86-64'],
    service: 'scripts/private-wine.sh',
    suite: journeys('wine'),
  },
  exfat: {
    packages: ['exfatprogs', 'exfat-fuse'],
    service: 'scripts/private-exfat.sh',
    suite: ['src-main/changes/', 'src-main/environments/builtin/'],
  },
  user: { packages: WINDOW_PACKAGES, suite: journeys('user') },
}

await runScript(async () => {
  const known = Object.keys(PLATFORMS)
  const names = process.argv.length > 2 ? process.argv.slice(2) : known
  const unknown = names.find((name) => !known.includes(name))
  if (unknown) throw new Error(`There is no platform "${unknown}". Choose from ${known.join(', ')}.`)
  requireRoot()
  installPackages([...DOCKER_PACKAGES, ...names.flatMap((name) => PLATFORMS[name].packages)])
  installIfNeeded()
  buildIfNeeded()

  const counts = []
  await whileRunning('scripts/private-docker.sh', async (engine) => {
    for (const name of names) {
      say(`\nTesting ${name}…`)
      const { service, suite } = PLATFORMS[name]
      const electron = name === 'user' && { BOTYARD_TEST_ELECTRON: findElectron() }
      await whileRunning(service, async (own) =>
        counts.push(await runVitest(suite, { ...engine, ...own, ...electron })),
      )
    }
  })
  return report(counts, [])
})
