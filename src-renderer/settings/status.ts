import { useQuery } from '@tanstack/react-query'
import { kindOf, needsDocker } from '../../src-main/common/sandbox-kinds.ts'
import type { Problem } from '../../src-main/contract/errors.ts'
import type { HostState } from '../../src-main/contract/ipc/settings.ts'
import { problemOf } from '../ipc/client.ts'
import { readinessQuery } from '../models/store.ts'
import { configQuery, dockerQuery, useHostState } from './store.ts'

export type Tone = 'checking' | 'ready' | 'limited' | 'risky' | 'failed' | 'off'

export interface Status {
  tone: Tone
  text: string
  problem?: Problem
}

export function useSandboxStatus(): Status {
  const config = useQuery(configQuery)
  const docker = useQuery(dockerQuery).data
  const kind = config.data?.sandbox.kind
  const { label, host, address, hasSystem, hasNoSandbox } = kindOf(kind)
  const tested = useHostState(host ?? 'kubernetes')
  if (config.error) return { tone: 'failed', text: 'config.toml has a mistake', problem: problemOf(config.error) }
  if (!hasSystem) return { tone: 'ready', text: label }
  if (hasNoSandbox) return { tone: 'risky', text: label }
  if (address) {
    const name = address({ ssh: config.data?.hosts.ssh ?? {} })
    return name ? hostStatus(`${label} ${name}`, tested) : { tone: 'failed', text: 'No SSH host is set up' }
  }
  if (host) return hostStatus(label, tested)
  if (!kind || !docker) return { tone: 'checking', text: 'Checking the sandbox…' }
  if (docker.ready) return { tone: 'ready', text: `${docker.product} ${docker.version.replace(/\+.*/, '')}` }
  if (needsDocker(kind)) return { tone: 'failed', text: 'Docker is not available', problem: docker.problem }
  return { tone: 'ready', text: kindOf('builtin').label }
}

function hostStatus(name: string, tested?: HostState): Status {
  if (!tested) return { tone: 'off', text: name }
  return tested.ready
    ? { tone: 'ready', text: name }
    : { tone: 'failed', text: `${name} is not available`, problem: tested.problem }
}

export function useModelStatus(): Status {
  const readiness = useQuery(readinessQuery).data
  if (!readiness) return { tone: 'checking', text: 'Checking the model…' }
  const { model, problem } = readiness
  if (problem) return { tone: 'failed', text: model ? `${model} is not ready` : 'No model', problem }
  return model ? { tone: 'ready', text: model } : { tone: 'off', text: 'No default model' }
}
