import { existsSync } from 'node:fs'
import { delimiter, join } from 'node:path'
import type Docker from 'dockerode'
import { BotyardError, messageOf } from '../../contract/errors.ts'
import { errorCode } from '../../platform/files.ts'
import { loginShellAdopted } from '../../platform/login-shell.ts'
import { clientFor, factsOf, type EngineFacts } from './client.ts'
import { dockerEndpoints, socketPathOf, thisMachine, type Endpoint, type Machine } from './endpoints.ts'
import { causeOf } from './failures.ts'
import { SSH_CONNECTS_WITHIN_SECONDS, SshFailure } from './ssh-agent.ts'

/** A stopped engine refuses at once, so only a busy or frozen one is waited for. */
const ANSWER_WITHIN_MS = 15_000
const REMOTE_ANSWER_WITHIN_MS = (SSH_CONNECTS_WITHIN_SECONDS + 5) * 1000

const HOW_TO_START: Partial<Record<string, string>> = {
  win32: 'Open Docker Desktop from the Start menu, and wait until it says that it is running.',
  darwin: 'Open Docker from the Applications folder, and wait until it says that it is running.',
}

export interface DockerEngine extends EngineFacts {
  docker: Docker
  host: string
  /** Reached over the network, so its files are not this computer's, even at the same paths. */
  remote: boolean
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
      const docker = await clientFor(endpoint)
      const remote = !socketPathOf(endpoint.host)
      const facts = await factsOf(docker, AbortSignal.timeout(remote ? REMOTE_ANSWER_WITHIN_MS : ANSWER_WITHIN_MS))
      return { docker, host: endpoint.host, remote, ...facts }
    } catch (error) {
      failures.push({ endpoint, error })
    }
  }
  throw diagnose(failures, machine)
}

function diagnose(failures: Failure[], machine: Machine): BotyardError {
  const remote = failures.find(({ endpoint }) => !socketPathOf(endpoint.host))
  if (remote) return diagnoseRemote(remote)

  const isLinux = machine.platform === 'linux'
  const denied = failures.find(({ error }) => errorCode(error) === 'EACCES' || errorCode(error) === 'EPERM')
  if (denied) {
    const group = machine.platform === 'win32' ? 'docker-users' : 'docker'
    const hint = `Ask whoever looks after this computer to add you to the group "${group}", then sign in again.`
    const command = isLinux ? ' The command is: sudo usermod -aG docker $USER. Rootless Docker needs no group.' : ''
    const details = `${denied.endpoint.host}: ${errorCode(denied.error)}.${command}`
    return new BotyardError('docker-denied', 'You do not have permission to use Docker.', hint, { details })
  }

  const start = HOW_TO_START[machine.platform] ?? 'Start Docker Desktop or the Docker service, then try again.'
  const command = isLinux ? 'The service starts with: sudo systemctl start docker' : ''
  const silent = failures.find(({ endpoint, error }) => endpoint.namedBy || errorCode(error) !== 'ENOENT')
  if (silent) {
    const { host, namedBy } = silent.endpoint
    const isSlow = errorCode(silent.error) === 'ABORT_ERR'
    const cause = isSlow ? 'it took too long' : (errorCode(silent.error) ?? messageOf(silent.error))
    const details = [`${host}: ${cause}.`, namedBy && `If that address is wrong, correct ${namedBy}.`, command]
    const hint = isSlow ? 'Try again when it is less busy, or restart it.' : start
    return new BotyardError('docker-stopped', 'Docker is not answering.', hint, {
      details: details.filter(Boolean).join(' '),
    })
  }
  if (isInstalled(machine))
    return new BotyardError('docker-stopped', 'Docker is installed, but not running.', start, { details: command })
  const hint = `Install Docker Desktop${isLinux ? ' or Docker Engine' : ''} from https://docs.docker.com/get-docker/ and start it.`
  return new BotyardError('docker-missing', 'Docker is not installed.', hint)
}

function diagnoseRemote({ endpoint: { host, namedBy }, error }: Failure): BotyardError {
  const cause = errorCode(error) === 'ABORT_ERR' ? 'it took too long' : causeOf(error) || errorCode(error)
  const check =
    error instanceof SshFailure
      ? 'Check that ssh logs in there without a question, which takes a known host key and a key or agent, and that "docker version" works there'
      : 'Check that the engine listens there, and that its certificates are the ones you have if it uses TLS'
  const message = `Docker is not answering at ${host.replace(/(\/\/[^:/]*):.*@/, '$1@')}: ${cause}.`
  return new BotyardError('docker-stopped', message, `${check}, or correct ${namedBy}.`)
}

function isInstalled({ env }: Machine): boolean {
  const folders = (env.PATH ?? '').split(delimiter).filter(Boolean)
  return folders.some((folder) => ['docker', 'docker.exe', 'podman'].some((name) => existsSync(join(folder, name))))
}
