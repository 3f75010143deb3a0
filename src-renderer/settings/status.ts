import type { Problem } from '../../src-main/contract/errors.ts'
import { useReadiness } from '../models/store.ts'
import { useConfig, useDockerState } from './store.ts'

export type Tone = 'checking' | 'ready' | 'limited' | 'failed' | 'off'

export interface Status {
  tone: Tone
  text: string
  problem?: Problem
}

export function useSandboxStatus(): Status {
  const config = useConfig()
  const docker = useDockerState((state) => state.value)
  const kind = config.value?.sandbox.kind
  if (config.problem) return { tone: 'failed', text: 'config.toml has a mistake', problem: config.problem }
  if (kind === 'builtin') return { tone: 'ready', text: 'Built-in sandbox' }
  if (!kind || !docker) return { tone: 'checking', text: 'Checking the sandbox…' }
  if (docker.ready) return { tone: 'ready', text: `${docker.product} ${docker.version.replace(/\+.*/, '')}` }
  if (kind === 'docker') return { tone: 'failed', text: 'Docker is not available', problem: docker.problem }
  return { tone: 'limited', text: 'Built-in sandbox, without Docker', problem: docker.problem }
}

export function useModelStatus(): Status {
  const readiness = useReadiness((state) => state.value)
  if (!readiness) return { tone: 'checking', text: 'Checking the model…' }
  const { model, problem } = readiness
  if (problem) return { tone: 'failed', text: model ? `${model} is not ready` : 'No model', problem }
  return model ? { tone: 'ready', text: model } : { tone: 'off', text: 'No default model' }
}
