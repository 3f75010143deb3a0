import { copyFile, mkdir, mkdtemp, realpath, rm, writeFile } from 'node:fs/promises'
import { tmpdir } from 'node:os'
import { basename, dirname, join } from 'node:path'
import { stringify } from 'smol-toml'
import { sampleForm } from './sample-form.ts'

export const testBaseImage = process.env.BOTYARD_TEST_BASE_IMAGE || 'debian:bookworm-slim'
const installNetwork = process.env.BOTYARD_TEST_INSTALL_NETWORK || 'bridge'

/** Points Botyard at `home`, and at a bus that is not there, so that no test reaches a keyring or the models' hub. */
export function variablesFor(home: string) {
  return {
    BOTYARD_HOME: home,
    BOTYARD_OCR_MODELS_URL: 'off',
    BOTYARD_VAULT_PASSWORD: '',
    DBUS_SESSION_BUS_ADDRESS: `unix:path=${join(home, 'no-bus')}`,
  }
}

/** A throwaway `home` for BOTYARD_HOME, and beside it a `folder` that holds the sample form. */
export async function createTestWorkspace() {
  const root = await realpath(await mkdtemp(join(tmpdir(), 'botyard-test-')))
  const home = join(root, 'home')
  const folder = join(root, 'scans')

  async function write(path: string, text: string) {
    await mkdir(dirname(join(home, path)), { recursive: true })
    await writeFile(join(home, path), text)
  }

  function configure({ sandbox = {}, ...tables } = {}) {
    const defaults = { kind: 'docker', base_image: testBaseImage, install_network: installNetwork }
    return write('config.toml', stringify({ ...tables, sandbox: { ...defaults, ...sandbox } }))
  }

  /** The Getting started panel is dismissed unless a test calls this. */
  const asFirstRun = () => rm(join(home, 'window', 'first-run.json'))

  await configure()
  await write('window/first-run.json', '{"version":1,"dismissed":true}')
  await mkdir(folder)
  await copyFile(sampleForm.image, join(folder, basename(sampleForm.image)))
  return { home, folder, write, configure, asFirstRun, remove: () => rm(root, { recursive: true, force: true }) }
}

export type TestWorkspace = Awaited<ReturnType<typeof createTestWorkspace>>
