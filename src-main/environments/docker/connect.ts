import { existsSync } from 'node:fs'
import { delimiter, join } from 'node:path'
import Docker from 'dockerode'
import { BotyardError, messageOf } from '../../contract/errors.ts'
import { errorCode } from '../../platform/files.ts'
import { loginShellAdopted } from '../../platform/login-shell.ts'
import { dockerEndpoints, thisMachine, type Endpoint, type Machine } from './endpoints.ts'

const ANSWER_WITHIN_MS = 5000

export interface DockerEngine {
  docker: Docker
  host: string
  version: string
  /** Such an engine maps a container's root to the user who runs it. */
  rootless: boolean
}

interface Failure {
  endpoint: Endpoint
  error: unknown
}

export async function connectDocker(machine = thisMachine()): Promise<DockerEngine> {
  await loginShellAdopted()
  const failures: Failure[] = []
  for (const endpoint of await dockerEndpoints(machine)) {
    try {
      const docker = clientFor(endpoint.host)
      // dockerode takes options here, though its types do not say so.
      const info = docker.info.bind(docker) as (
        options: object,
      ) => Promise<{ ServerVersion: string; SecurityOptions?: string[] }>
      const { ServerVersion, SecurityOptions } = await info({ abortSignal: AbortSignal.timeout(ANSWER_WITHIN_MS) })
      const rootless = SecurityOptions?.some((option) => option.includes('rootless')) ?? false
      return { docker, host: endpoint.host, version: ServerVersion, rootless }
    } catch (error) {
      failures.push({ endpoint, error })
    }
  }
  throw diagnose(failures, machine)
}

function clientFor(host: string): Docker {
  const socketPath = /^(?:unix|npipe):\/\/(.+)/.exec(host)?.[1]
  if (socketPath) return new Docker({ socketPath, host: undefined })
  // dockerode reads DOCKER_HOST itself, with the TLS variables that go with it.
  if (host === process.env.DOCKER_HOST) return new Docker()
  throw new Error('set DOCKER_HOST to use an engine that has no local socket')
}

function diagnose(failures: Failure[], machine: Machine): BotyardError {
  const denied = failures.find(({ error }) => errorCode(error) === 'EACCES' || errorCode(error) === 'EPERM')
  if (denied) {
    const hint =
      machine.platform === 'win32'
        ? 'Ask an administrator to add you to the "docker-users" group, then sign in again.'
        : 'Join the "docker" group (sudo usermod -aG docker $USER) and log in again, or use rootless Docker.'
    return new BotyardError(
      'docker-denied',
      `You do not have permission to use Docker at ${denied.endpoint.host}.`,
      hint,
    )
  }

  const start = machine.platform === 'linux' ? 'Start it (sudo systemctl start docker)' : 'Start Docker Desktop'
  const silent = failures.find(({ endpoint, error }) => endpoint.namedBy || errorCode(error) !== 'ENOENT')
  if (silent) {
    const { host, namedBy } = silent.endpoint
    const message = `Docker is not answering at ${host}: ${errorCode(silent.error) ?? messageOf(silent.error)}.`
    return new BotyardError('docker-stopped', message, `${start}${namedBy ? `, or correct ${namedBy}` : ''}.`)
  }
  if (isInstalled(machine))
    return new BotyardError('docker-stopped', 'Docker is installed, but not running.', `${start}.`)
  const hint = 'Install Docker Desktop or Docker Engine from https://docs.docker.com/get-docker/ and start it.'
  return new BotyardError('docker-missing', 'Docker is not installed.', hint)
}

function isInstalled({ env }: Machine): boolean {
  const folders = (env.PATH ?? '').split(delimiter).filter(Boolean)
  return folders.some((folder) => ['docker', 'docker.exe', 'podman'].some((name) => existsSync(join(folder, name))))
}
