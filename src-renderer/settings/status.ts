import type { Problem } from '../../src-main/contract/errors.ts'
import { SANDBOX_LABELS, sshAddress } from '../../src-main/contract/sandbox-kinds.ts'
import type { HostState } from '../../src-main/contract/sandbox-state.ts'
import { useReadiness } from '../models/store.ts'
import { useConfig, useDockerState, useHostState } from './store.ts'

export type Tone = 'checking' | 'ready' | 'limited' | 'risky' | 'failed' | 'off'

export interface Status {
  tone: Tone
  text: string
  problem?: Problem
}

export function useSandboxStatus(): Status {
  const config = useConfig()
  const docker = useDockerState((state) => state.value)
  const kind = config.value?.sandbox.kind
  const tested = useHostState(kind === 'ssh' ? 'ssh' : 'kubernetes')
  if (config.problem) return { tone: 'failed', text: 'config.toml has a mistake', problem: config.problem }
  if (kind === 'builtin') return { tone: 'ready', text: 'Built-in sandbox' }
  if (kind === 'local') return { tone: 'risky', text: SANDBOX_LABELS.local }
  if (kind === 'kubernetes') return hostStatus(SANDBOX_LABELS.kubernetes, tested)
  if (kind === 'ssh') {
    const address = sshAddress(config.value?.hosts.ssh ?? {})
    return address ? hostStatus(`SSH host ${address}`, tested) : { tone: 'failed', text: 'No SSH host is set up' }
  }
  if (!kind || !docker) return { tone: 'checking', text: 'Checking the sandbox…' }
  if (docker.ready) return { tone: 'ready', text: `${docker.product} ${docker.version.replace(/\+.*/, '')}` }
  if (kind === 'docker') return { tone: 'failed', text: 'Docker is not available', problem: docker.problem }
  return { tone: 'limited', text: 'Built-in sandbox, without Docker', problem: docker.problem }
}

function hostStatus(name: string, tested?: HostState): Status {
  if (!tested) return { tone: 'off', text: name }
  return tested.ready
    ? { tone: 'ready', text: name }
    : { tone: 'failed', text: `${name} is not available`, problem: tested.problem }
}

export function useModelStatus(): Status {
  const readiness = useReadiness((state) => state.value)
  if (!readiness) return { tone: 'checking', text: 'Checking the model…' }
  const { model, problem } = readiness
  if (problem) return { tone: 'failed', text: model ? `${model} is not ready` : 'No model', problem }
  return model ? { tone: 'ready', text: model } : { tone: 'off', text: 'No default model' }
}
