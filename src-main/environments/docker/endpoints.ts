import { hash } from 'node:crypto'
import { existsSync } from 'node:fs'
import { readFile } from 'node:fs/promises'
import { homedir } from 'node:os'
import { join } from 'node:path'

export interface Machine {
  env: NodeJS.ProcessEnv
  home: string
  platform: NodeJS.Platform
  /** Stands for `/`, under which the system-wide sockets are. */
  root: string
}

export const thisMachine = (): Machine => ({ env: process.env, home: homedir(), platform: process.platform, root: '/' })

export interface Tls {
  /** Holds `ca.pem`, `cert.pem` and `key.pem`, or some of them. */
  folder: string
}

export interface Endpoint {
  /** As in `DOCKER_HOST`. */
  host: string
  /** Set when the user named it, in which case it should be there. */
  namedBy?: string
  tls?: Tls
}

/** Where an engine may be, best first. `DOCKER_HOST` or a remote context stands alone: quietly using another engine would surprise. */
export async function dockerEndpoints(machine: Machine): Promise<Endpoint[]> {
  const { DOCKER_HOST, DOCKER_TLS_VERIFY, DOCKER_TLS, DOCKER_CERT_PATH } = machine.env
  if (DOCKER_HOST) {
    const usesTls = DOCKER_TLS_VERIFY || DOCKER_TLS || DOCKER_CERT_PATH
    const tls = usesTls ? { folder: DOCKER_CERT_PATH || configFolder(machine) } : undefined
    return [{ host: DOCKER_HOST, namedBy: 'DOCKER_HOST', tls }]
  }
  const context = await activeContext(machine)
  if (context && !socketPathOf(context.host)) return [context]
  return [...(context ? [context] : []), ...usualHosts(machine).map((host) => ({ host }))]
}

/** `undefined` for an address on the network. */
export const socketPathOf = (host: string) => /^(?:unix|npipe):\/\/(.+)/.exec(host)?.[1]

const configFolder = ({ env, home }: Machine) => env.DOCKER_CONFIG || join(home, '.docker')

async function activeContext(machine: Machine): Promise<Endpoint | undefined> {
  const { env } = machine
  const folder = configFolder(machine)
  const read = async <Shape>(...path: string[]) => JSON.parse(await readFile(join(folder, ...path), 'utf8')) as Shape
  try {
    const name = env.DOCKER_CONTEXT || (await read<{ currentContext: string }>('config.json')).currentContext
    const id = hash('sha256', name)
    const meta = await read<{ Endpoints: { docker: { Host: string } } }>('contexts', 'meta', id, 'meta.json')
    const tlsFolder = join(folder, 'contexts', 'tls', id, 'docker')
    const tls = existsSync(tlsFolder) ? { folder: tlsFolder } : undefined
    return { host: meta.Endpoints.docker.Host, namedBy: `the Docker context "${name}"`, tls }
  } catch {
    // No context is set, or it is the default one, which has no file.
    return undefined
  }
}

function usualHosts({ env, home, platform, root }: Machine): string[] {
  if (platform === 'win32') {
    return ['docker_engine', 'dockerDesktopLinuxEngine', 'podman-machine-default'].map(
      (pipe) => `npipe:////./pipe/${pipe}`,
    )
  }
  const runtime = env.XDG_RUNTIME_DIR || join(root, 'run/user', String(process.getuid?.()))
  return [
    join(root, 'var/run/docker.sock'),
    join(home, '.docker/run/docker.sock'),
    join(home, '.docker/desktop/docker.sock'),
    join(home, '.colima/default/docker.sock'),
    join(home, '.config/colima/default/docker.sock'),
    join(runtime, 'docker.sock'),
    join(runtime, 'podman/podman.sock'),
    join(root, 'run/podman/podman.sock'),
    join(home, '.local/share/containers/podman/machine/podman.sock'),
  ].map((socket) => `unix://${socket}`)
}
