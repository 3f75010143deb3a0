import type Docker from 'dockerode'
import type { SandboxSpec } from '../../agent/environment.ts'
import { PODMAN_API, request } from './request.ts'

type Limit = keyof SandboxSpec['limits']

export interface EngineFacts {
  product: 'Docker' | 'Podman'
  version: string
  /** Such an engine maps a container's root to the user who runs it. */
  rootless: boolean
  unenforced: Limit[]
}

interface Info {
  ServerVersion: string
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
  let unenforced = Object.keys(LIMITS) as Limit[]
  if (product === 'Podman' && info.CgroupVersion === '2') {
    // Its flags do not say which controllers its user has been given.
    const { host } = await request<PodmanInfo>(docker, { path: `${PODMAN_API}/info`, abortSignal })
    unenforced = unenforced.filter((limit) => !host.cgroupControllers?.includes(LIMITS[limit].controller))
  } else if (info.CgroupDriver !== 'none' && !(rootless && info.CgroupVersion === '1')) {
    unenforced = unenforced.filter((limit) => info[LIMITS[limit].flag] === false)
  }
  return { product, version: info.ServerVersion, rootless, unenforced }
}

export function unenforcedWarning({ product, unenforced }: EngineFacts): string | undefined {
  if (unenforced.length === 0) return undefined
  const limits = new Intl.ListFormat('en-GB', { type: 'disjunction' }).format(unenforced.map((l) => LIMITS[l].words))
  return `${product} cannot limit ${limits} here, so the bot runs without ${unenforced.length > 1 ? 'those limits' : 'that limit'}.`
}
