import { readFile } from 'node:fs/promises'
import { Agent } from 'node:http'
import { Agent as TlsAgent } from 'node:https'
import { join } from 'node:path'
import Docker from 'dockerode'
import { ifExists } from '../../platform/files.ts'
import { socketPathOf, type Endpoint, type Tls } from './endpoints.ts'
import { sshAgentFor } from './ssh-agent.ts'

/** dockerode fills in whatever is not given from DOCKER_HOST and its fellows, which may not be this endpoint. */
const NO_DEFAULTS = { host: undefined, socketPath: undefined, ca: undefined, cert: undefined, key: undefined }

export async function clientFor({ host, tls }: Endpoint): Promise<Docker> {
  const socketPath = socketPathOf(host)
  if (socketPath) return new Docker({ ...NO_DEFAULTS, protocol: 'http', socketPath })

  const url = URL.parse(host.includes('://') ? host : `tcp://${host}`)
  if (!url?.hostname || !/^(ssh|tcp|https?):$/.test(url.protocol)) {
    throw new Error('that is not a unix://, npipe://, tcp:// or ssh:// address')
  }
  if (url.protocol === 'ssh:') return through(sshAgentFor(url), { protocol: 'http', host: 'docker' })

  const address = { host: url.hostname.replace(/^\[|]$/g, '') }
  // Probes tell a dead connection from a quiet command.
  const probing = { keepAlive: true, keepAliveInitialDelay: 30_000, timeout: 5000 }
  if (!tls && url.protocol !== 'https:' && url.port !== '2376') {
    return through(new Agent(probing), { ...address, protocol: 'http', port: url.port || 2375 })
  }
  const agent = new TlsAgent(probing)
  return through(agent, { ...address, protocol: 'https', port: url.port || 2376, ...(await credentialsIn(tls)) })
}

const through = (agent: Agent, options: Docker.DockerOptions) =>
  new Docker({ ...NO_DEFAULTS, ...options, ...{ agent } })

async function credentialsIn(tls?: Tls): Promise<Pick<Docker.DockerOptions, 'ca' | 'cert' | 'key'>> {
  const read = async (name: string) => tls && ifExists(readFile(join(tls.folder, name)))
  return { ca: await read('ca.pem'), cert: await read('cert.pem'), key: await read('key.pem') }
}
