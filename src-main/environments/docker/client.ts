import { readFile } from 'node:fs/promises'
import { Agent } from 'node:http'
import { Agent as TlsAgent } from 'node:https'
import { join } from 'node:path'
import Docker from 'dockerode'
import type { SandboxSpec } from '../../agent/environment.ts'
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

/** Podman's own calls, beside those that it shares with Docker. */
export const PODMAN_API = '/v4.0.0/libpod'

type Call = Partial<Parameters<Docker['modem']['dial']>[0]> & { path: string }

/** For what dockerode has no method for, or gets wrong. */
export function request<Answer>({ modem }: Pick<Docker, 'modem'>, call: Call): Promise<Answer> {
  return new Promise((resolve, reject) => {
    modem.dial({ method: 'GET', statusCodes: { 200: true, 201: true }, ...call }, (error, answer) =>
      error ? reject(error) : resolve(answer as Answer),
    )
  })
}

type Limit = keyof SandboxSpec['limits']

export interface EngineFacts {
  product: 'Docker' | 'Podman'
  version: string
  /** Such an engine maps a container's root to the user who runs it. */
  rootless: boolean
  /** Docker Desktop, which runs the engine in a virtual machine. */
  isDesktop?: boolean
  unenforced: Limit[]
}

interface Info {
  ServerVersion: string
  OperatingSystem?: string
  /** Only Podman has one. */
  BuildahVersion?: string
  SecurityOptions?: string[] | null
  CgroupDriver?: string
  CgroupVersion?: string
  MemoryLimit?: boolean
  CpuCfsQuota?: boolean
  PidsLimit?: boolean
}

interface PodmanInfo {
  host: { cgroupControllers: string[] | null }
}

const LIMITS = {
  memoryMb: { controller: 'memory', flag: 'MemoryLimit', words: 'memory' },
  cpus: { controller: 'cpu', flag: 'CpuCfsQuota', words: 'CPU use' },
  processes: { controller: 'pids', flag: 'PidsLimit', words: 'the number of processes' },
} as const

export async function factsOf(docker: Docker, abortSignal: AbortSignal): Promise<EngineFacts> {
  const info = await request<Info>(docker, { path: '/info', abortSignal })
  const product = info.BuildahVersion ? 'Podman' : 'Docker'
  const rootless = info.SecurityOptions?.some((option) => option.includes('rootless')) ?? false
  const isDesktop = info.OperatingSystem?.startsWith('Docker Desktop')
  let unenforced = Object.keys(LIMITS) as Limit[]
  if (product === 'Podman' && info.CgroupVersion === '2') {
    // Its flags do not say which controllers its user has been given.
    const { host } = await request<PodmanInfo>(docker, { path: `${PODMAN_API}/info`, abortSignal })
    unenforced = unenforced.filter((limit) => !host.cgroupControllers?.includes(LIMITS[limit].controller))
  } else if (info.CgroupDriver !== 'none' && !(rootless && info.CgroupVersion === '1')) {
    unenforced = unenforced.filter((limit) => info[LIMITS[limit].flag] === false)
  }
  return { product, version: info.ServerVersion, rootless, isDesktop, unenforced }
}

export function unenforcedWarning({ product, unenforced }: EngineFacts): string | undefined {
  if (unenforced.length === 0) return undefined
  const limits = new Intl.ListFormat('en-GB', { type: 'disjunction' }).format(unenforced.map((l) => LIMITS[l].words))
  return `${product} cannot limit ${limits} here, so the bot runs without ${unenforced.length > 1 ? 'those limits' : 'that limit'}.`
}
