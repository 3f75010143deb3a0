import { Watch, type V1Pod } from '@kubernetes/client-node'
import { BotyardError } from '../../contract/errors.ts'
import { onAbort, settlesWithin } from '../../platform/async.ts'
import type { Cluster } from './cluster.ts'

const UNPULLABLE = ['ErrImagePull', 'ImagePullBackOff', 'InvalidImageName', 'ErrImageNeverPull']
const UNSTARTABLE = ['StartError', 'ContainerCannotRun', 'CreateContainerConfigError']

const statusesOf = ({ status }: V1Pod) => [
  ...(status?.initContainerStatuses ?? []),
  ...(status?.containerStatuses ?? []),
]
const conditionOf = (pod: V1Pod, type: string) => pod.status?.conditions?.find((condition) => condition.type === type)

export const isRunning = (pod: V1Pod) => pod.status?.containerStatuses?.[0]?.state?.running !== undefined

/** The scheduler's words, while it finds no node for the pod. */
export function whyUnplaced(pod: V1Pod): string | undefined {
  const scheduled = conditionOf(pod, 'PodScheduled')
  if (scheduled?.status !== 'False') return undefined
  const words = scheduled.message ?? scheduled.reason ?? ''
  return words.replace(/\.?\s*(no new claims to deallocate,\s*)?preemption:.*/s, '.')
}

export function neverStarted(pod: V1Pod, minutes: number): BotyardError {
  const name = pod.metadata?.name
  const unplaced = whyUnplaced(pod)
  if (unplaced !== undefined) {
    const hint = 'Run fewer at once, or add room to the cluster.'
    return new BotyardError('pod-pending', `No node took the pod ${name} in ${minutes} minutes: ${unplaced}`, hint)
  }
  const waiting = statusesOf(pod).find(({ state }) => state?.waiting)?.state?.waiting
  const reason = waiting?.message ?? waiting?.reason ?? 'its node gave no reason'
  const hint = 'Its events say more: kubectl events'
  return new BotyardError('pod-pending', `The pod ${name} did not start in ${minutes} minutes: ${reason}`, hint)
}

export const deleted = (name: string) =>
  new BotyardError(
    'pod-deleted',
    `The pod ${name} was deleted.`,
    'Run again. If it was not you, ask whoever runs the cluster what removes pods.',
  )

/** Why the pod is of no more use. `undefined` while it runs, or may yet. */
export function faultOf(pod: V1Pod): BotyardError | undefined {
  const { metadata, spec, status } = pod
  const name = metadata?.name ?? ''
  const { image, resources } = spec?.containers[0] ?? {}
  const states = statusesOf(pod).flatMap(({ state }) => state?.waiting ?? state?.terminated ?? [])
  const stateAmong = (reasons: string[]) => states.find(({ reason }) => reasons.includes(reason ?? ''))

  const disruption = conditionOf(pod, 'DisruptionTarget')
  const hasFailed = status?.phase === 'Failed'
  const isDisrupted = disruption?.status === 'True' && (hasFailed || metadata?.deletionTimestamp !== undefined)
  if (status?.reason === 'Evicted' || isDisrupted) {
    const message = `The pod ${name} was evicted: ${status?.message ?? disruption?.message ?? 'no reason was given'}`
    const hint = 'Run again. If it keeps happening, the node may be short of memory or disk, or being drained.'
    return new BotyardError('pod-evicted', message, hint)
  }
  if (status?.reason === 'DeadlineExceeded') {
    const message = `The pod ${name} reached its deadline of ${spec?.activeDeadlineSeconds} seconds.`
    return new BotyardError('pod-deadline', message, 'Run again with a longer time limit, or answer approvals sooner.')
  }
  if (metadata?.deletionTimestamp) return deleted(name)
  if (stateAmong(['OOMKilled'])) {
    const message = `The pod ${name} ran out of memory at its limit of ${resources?.limits?.memory}.`
    return new BotyardError('pod-out-of-memory', message, 'Raise memory_mb under [sandbox] in the config.')
  }
  const unpullable = stateAmong(UNPULLABLE)
  if (unpullable) {
    const message = `The cluster cannot pull the image "${image}": ${unpullable.message ?? unpullable.reason}`
    const hint =
      'Set image under [sandbox.kubernetes] to one in a registry that its nodes reach. For a private one, give the namespace’s default service account a pull secret.'
    return new BotyardError('pod-image-unpullable', message, hint)
  }
  const unstartable = stateAmong(UNSTARTABLE)
  if (unstartable) {
    const message = `The pod ${name} cannot start: ${unstartable.message ?? unstartable.reason}`
    return new BotyardError('pod-failed', message, `Check that the image "${image}" has bash and coreutils.`)
  }
  const ended = status?.containerStatuses?.[0]?.state?.terminated
  if (!ended && !hasFailed) return undefined
  const reason = status?.message ?? (ended ? `its first process exited with ${ended.exitCode}` : 'no reason was given')
  const hint = 'Run again. Its events say more: kubectl events'
  return new BotyardError('pod-failed', `The pod ${name} ended: ${reason}`, hint)
}

const AGAIN_AFTER_MS = 2000

/** Follows one pod, since an evicted one is soon deleted, and the reason with it. */
export class PodWatch {
  lastSeen?: V1Pod
  private isStopped = false
  private request?: AbortController
  private wake?: () => void

  constructor(
    private readonly cluster: Cluster,
    private readonly name: string,
  ) {
    this.follow()
  }

  /** Resolves at the next change, at an abort, or after `ms` at the latest. For one caller at a time. */
  async change(ms: number, signal: AbortSignal): Promise<void> {
    const woken = new Promise<void>((resolve) => (this.wake = resolve))
    await settlesWithin(ms, woken).finally(onAbort(signal, () => this.wake?.()))
  }

  stop(): void {
    this.isStopped = true
    this.request?.abort()
    this.wake?.()
  }

  private follow(): void {
    if (this.isStopped) return
    const again = () => void setTimeout(() => this.follow(), AGAIN_AFTER_MS).unref()
    const seen = (type: string, pod: V1Pod) => {
      if (type === 'ERROR') return
      this.lastSeen = pod
      this.wake?.()
    }
    const path = `/api/v1/namespaces/${this.cluster.target.namespace}/pods`
    new Watch(this.cluster.client)
      .watch(path, { fieldSelector: `metadata.name=${this.name}` }, seen, again)
      .then((request) => {
        this.request = request
        if (this.isStopped) request.abort()
      }, again)
  }
}
