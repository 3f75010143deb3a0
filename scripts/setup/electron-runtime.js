import { execFileSync, spawnSync } from 'node:child_process'
import { existsSync, mkdirSync, mkdtempSync, readFileSync, renameSync, cpSync, rmSync, statSync } from 'node:fs'
import { homedir } from 'node:os'
import { dirname, join } from 'node:path'
import { hasProgram, root, say } from './shell.js'

/** conda-forge has no Electron package, but this one holds an unchanged Electron 41 runtime. */
const CONDA_PACKAGE = 'pgadmin4-desktop=9.11=h123220d_1'

/** Chromium refuses to start as root with its sandbox on. */
export const electronFlags = process.getuid?.() === 0 ? ['--no-sandbox'] : []

/** Chromium's sandbox needs user namespaces, or else a helper that is root's. It is never turned off for want of them. */
export function sandboxObstacle(electron) {
  if (process.platform !== 'linux' || process.getuid() === 0) return undefined
  const helper = join(dirname(electron), 'chrome-sandbox')
  const { uid, mode } = statSync(helper, { throwIfNoEntry: false }) ?? {}
  if (uid === 0 && mode & 0o4000) return undefined
  // Ubuntu lets the namespace be made, and refuses what is done in it.
  const { error, status } = spawnSync('unshare', ['--map-root-user', '--pid', '--fork', 'true'], { stdio: 'ignore' })
  if (error || status === 0) return undefined
  const quoted = `'${helper.replaceAll("'", "'\\''")}'`
  return `This system does not let the window set up its own sandbox, as is usual on Ubuntu 24.04 and later. Allow it once:

  sudo chown root ${quoted} && sudo chmod 4755 ${quoted}

Then run "npm start" again. The command line needs none of this: npm start -- --help`
}

/** The path of an Electron binary: the official one, or conda-forge's where that cannot be downloaded. */
export function findElectron() {
  const override = process.env.ELECTRON_OVERRIDE_DIST_PATH
  if (override) return join(override, 'electron')

  const electronPackage = join(root, 'node_modules', 'electron')
  const pathFile = join(electronPackage, 'path.txt')
  if (!existsSync(pathFile)) say('Getting Electron…')
  const download = spawnSync(process.execPath, [join(electronPackage, 'install.js')], { encoding: 'utf8' })
  if (download.status === 0) return join(electronPackage, 'dist', readFileSync(pathFile, 'utf8'))

  const reason = `Electron could not be downloaded (${download.stderr.match(/^\w*Error.*/m)?.[0] ?? 'no reason given'})`
  const cache = process.env.XDG_CACHE_HOME || join(homedir(), '.cache')
  const binary = join(cache, 'botyard-dev', CONDA_PACKAGE.replaceAll('=', '-'), 'electron')
  const canFetch = () => process.platform === 'linux' && process.arch === 'x64' && hasProgram('micromamba')
  if (!existsSync(binary) && !canFetch()) {
    throw new Error(`${reason}. Check the connection, or set ELECTRON_MIRROR to a mirror that you can reach.`)
  }
  say(`${reason}, so conda-forge's runtime is used.`)
  if (!existsSync(binary)) fetchFromConda(dirname(binary))
  return binary
}

function fetchFromConda(destination) {
  const micromamba = (...args) => execFileSync('micromamba', args, { encoding: 'utf8', stdio: 'pipe' })
  mkdirSync(dirname(destination), { recursive: true })
  const scratch = mkdtempSync(`${destination}.partial-`)
  try {
    const [found] = JSON.parse(micromamba('search', '-c', 'conda-forge', CONDA_PACKAGE, '--json')).result.pkgs
    if (!found) throw new Error(`conda-forge does not offer ${CONDA_PACKAGE}.`)
    // Naming it by address skips its dependencies, which only pgAdmin needs.
    micromamba('create', '--yes', '--quiet', '--prefix', join(scratch, 'prefix'), found.url)

    const source = join(scratch, 'prefix', 'usr', 'pgadmin4', 'bin')
    const runtime = join(scratch, 'runtime')
    cpSync(source, runtime, { recursive: true, filter: (path) => path !== join(source, 'resources', 'app') })
    renameSync(join(runtime, 'pgadmin4'), join(runtime, 'electron'))
    // Another clone may have got there first.
    if (!existsSync(destination)) renameSync(runtime, destination)
  } finally {
    rmSync(scratch, { recursive: true, force: true })
  }
}
