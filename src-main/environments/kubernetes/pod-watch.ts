import { Watch, type V1Pod } from '@kubernetes/client-node'
import type { Cluster } from './cluster.ts'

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
  change(ms: number, signal: AbortSignal): Promise<void> {
    return new Promise((resolve) => {
      const wake = () => {
        clearTimeout(timer)
        signal.removeEventListener('abort', wake)
        resolve()
      }
      const timer = setTimeout(wake, signal.aborted ? 0 : ms)
      signal.addEventListener('abort', wake)
      this.wake = wake
    })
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
