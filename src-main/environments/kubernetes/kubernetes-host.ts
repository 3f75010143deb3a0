import { randomBytes } from 'node:crypto'
import { setTimeout as sleep } from 'node:timers/promises'
import type { V1Pod } from '@kubernetes/client-node'
import { z } from 'zod'
import type { FileCopy, SandboxSpec, Watch } from '../../agent/environment.ts'
import type { KubernetesConfig } from '../../contract/config.ts'
import { BotyardError, InputError } from '../../contract/errors.ts'
import { isAlive } from '../../platform/owner.ts'
import type { Host, HostAddress, HostProcess, Role } from '../hosted/host.ts'
import { Cluster, GRANT_RIGHTS, statusOf } from './cluster.ts'
import { exec, tooOld } from './exec.ts'
import { AS_BOT, denyAllManifest, label, podManifest, runsAsRoot, workspaceLabel } from './manifests.ts'
import { deleted, faultOf, isRunning, neverStarted, PodWatch, whyUnplaced } from './pod-state.ts'

const START_WITHIN_MINUTES = 30
/** A node reports a container's end some time after its processes have gone. */
const REPORT_WITHIN_MS = 20_000
/** No API says when a network plugin has taken up a policy. */
const POLICY_SETTLES_MS = 2000
const CREATE_ATTEMPTS = 5

const addressSchema = z.object({
  kubeconfig: z.string(),
  context: z.string(),
  server: z.string(),
  namespace: z.string(),
  pod: z.string(),
})

export async function newHost(config: KubernetesConfig, workspace: string): Promise<Host> {
  const name = `botyard-${randomBytes(8).toString('hex')}`
  return new KubernetesHost(await Cluster.of(config), name, workspace, config.image)
}

export async function hostAt(address: HostAddress): Promise<Host> {
  const { pod, server, ...config } = addressSchema.parse(address)
  const cluster = await Cluster.of(config)
  // Another cluster would say that there is no such pod, and the work in it would be given up.
  if (cluster.target.server !== server) {
    const message = `The pod ${pod} is at ${server}, but the context "${config.context}" now leads elsewhere.`
    throw new BotyardError('kubernetes-unreachable', message, 'Point the context at that cluster again.')
  }
  return KubernetesHost.existing(cluster, pod)
}

/** One pod, for one run. */
class KubernetesHost implements Host {
  readonly kind = 'kubernetes'
  readonly address: HostAddress
  /** Whether the pod may exist, once its creation has ended either way. */
  private mayExist = Promise.resolve(false)
  private pod?: V1Pod
  private watch?: PodWatch
  private hasPolicy = false
  private readonly processes = new Set<HostProcess>()
  private readonly closing = new AbortController()

  constructor(
    private readonly cluster: Cluster,
    private readonly name: string,
    private readonly workspace = '',
    private readonly image?: string,
  ) {
    this.address = { ...cluster.target, pod: name }
  }

  static existing(cluster: Cluster, name: string): KubernetesHost {
    const host = new KubernetesHost(cluster, name)
    host.mayExist = Promise.resolve(true)
    return host
  }

  async open(spec: SandboxSpec, { progress, ...watch }: Watch & { copies?: readonly FileCopy[] }): Promise<void> {
    if (spec.network === 'host') {
      const hint = 'Choose the network "bridge", which is the cluster’s own, or "none".'
      throw new InputError('unsupported-network', 'A pod is never given its node’s network.', hint)
    }
    const signal = AbortSignal.any([watch.signal, this.closing.signal])
    signal.throwIfAborted()
    const image = spec.image ?? this.image ?? spec.baseImage
    const finish = progress.begin({ stage: 'image', label: `Start the pod ${this.name} from ${image}` })
    try {
      const { name, workspace } = this
      const creating = this.create(podManifest({ name, workspace, image, spec, copies: watch.copies ?? [] }))
      this.mayExist = creating.then(() => true, mayHaveWorked)
      this.pod = await creating
      signal.throwIfAborted()
      this.watch = new PodWatch(this.cluster, name)
      if (spec.network === 'none' && spec.installations.length === 0) await this.denyNetwork()
      // If the sweep fails, the next run tries again.
      await Promise.all([this.untilRunning(this.watch, { progress, signal }), this.sweep().catch(() => {})])
      if (runsAsRoot(this.pod)) await this.requireSetpriv(image)
      finish('ok')
    } catch (error) {
      finish('failed')
      throw error
    }
  }

  async reopen(): Promise<boolean> {
    const pod = await this.cluster.findPod(this.name)
    this.pod = pod ?? this.pod
    return pod !== undefined && isRunning(pod) && !faultOf(pod)
  }

  async seal({ network }: SandboxSpec, { signal }: Watch): Promise<void> {
    if (network !== 'none' || this.hasPolicy) return
    await this.denyNetwork()
    await sleep(POLICY_SETTLES_MS, undefined, { signal })
  }

  /** The container runtime gives each a session of its own. */
  async spawn(script: string, role: Role): Promise<HostProcess> {
    if (!this.pod) throw deleted(this.name)
    const prefix = role === 'bot' && runsAsRoot(this.pod) ? AS_BOT : []
    const started = await exec(this.cluster, this.name, [...prefix, 'bash', '-c', script])
    this.processes.add(started)
    void started.exit.then(() => this.processes.delete(started))
    if (this.closing.signal.aborted) started.close()
    return started
  }

  async whyLost(): Promise<BotyardError | undefined> {
    const giveUp = Date.now() + REPORT_WITHIN_MS
    try {
      while (!this.closing.signal.aborted) {
        const pod = await this.cluster.findPod(this.name)
        const fault = pod ? faultOf(pod) : this.whyGone()
        if (fault || (await this.canRunAsBot().catch(() => false)) || Date.now() > giveUp) return fault
        await sleep(500)
      }
    } catch (error) {
      if (error instanceof BotyardError) return error
    }
    return undefined
  }

  async close(): Promise<void> {
    this.disconnect()
    if (!(await this.mayExist)) return
    await this.cluster.deletePod(this.name)
    this.mayExist = Promise.resolve(false)
  }

  disconnect(): void {
    this.closing.abort()
    this.watch?.stop()
    for (const started of this.processes) started.close()
  }

  /** Pods that are made at the same moment can collide on the namespace's quota record. */
  private create(body: V1Pod): Promise<V1Pod> {
    const { core, target } = this.cluster
    const attempt = (left: number): Promise<V1Pod> =>
      core.createNamespacedPod({ namespace: target.namespace, body }).catch((error: unknown) => {
        if (statusOf(error) === 409 && left > 1) return attempt(left - 1)
        throw error
      })
    return this.cluster.asking('create the pod', attempt(CREATE_ATTEMPTS))
  }

  private async denyNetwork(): Promise<void> {
    const { networking, target } = this.cluster
    const body = denyAllManifest(this.name, this.pod?.metadata?.uid ?? '')
    const creating = networking.createNamespacedNetworkPolicy({ namespace: target.namespace, body })
    await this.cluster.asking('turn the pod’s network off', creating)
    this.hasPolicy = true
  }

  private async untilRunning(watch: PodWatch, { progress, signal }: Watch): Promise<void> {
    const giveUp = Date.now() + START_WITHIN_MINUTES * 60_000
    let hasSaidSo = false
    for (;;) {
      const seen = watch.lastSeen
      const pod = await this.cluster.findPod(this.name)
      signal.throwIfAborted()
      if (!pod) throw this.whyGone()
      const fault = faultOf(pod)
      if (fault) throw fault
      if (isRunning(pod)) return
      if (Date.now() > giveUp) throw neverStarted(pod, START_WITHIN_MINUTES)
      const unplaced = whyUnplaced(pod)
      if (unplaced !== undefined && !hasSaidSo) {
        progress.notice('info', `The pod is waiting for room, for up to ${START_WITHIN_MINUTES} minutes: ${unplaced}`)
        hasSaidSo = true
      }
      if (watch.lastSeen === seen) await watch.change(5000, signal)
    }
  }

  private whyGone(): BotyardError {
    const last = this.watch?.lastSeen
    return (last && faultOf(last)) ?? deleted(this.name)
  }

  private async requireSetpriv(image: string): Promise<void> {
    if (await this.canRunAsBot()) return
    const message = `In the image "${image}", ${AS_BOT[0]} cannot take root’s rights from the bot.`
    const pod = await this.cluster.findPod(this.name)
    const fault = pod ? faultOf(pod) : this.whyGone()
    throw fault ?? new BotyardError('pod-failed', message, 'Use an image that has util-linux, such as Debian’s.')
  }

  private async canRunAsBot(): Promise<boolean> {
    const { stdin, exit } = await this.spawn(':', 'bot')
    stdin.end()
    return (await exit) === 0
  }

  /** An ended pod has lost its files, so there is nothing to save. Recovery deals with those that still run. */
  private async sweep(): Promise<void> {
    const { items } = await this.cluster.core.listNamespacedPod({
      namespace: this.cluster.target.namespace,
      labelSelector: `${label.workspace}=${workspaceLabel(this.workspace)}`,
      fieldSelector: 'status.phase!=Pending,status.phase!=Running',
    })
    const abandoned = items.filter(({ metadata }) => !isAlive(metadata?.labels?.[label.owner] ?? ''))
    await Promise.all(abandoned.map(({ metadata }) => this.cluster.deletePod(metadata?.name ?? '')))
  }
}

/** Without an answer, the request may still have arrived. */
const mayHaveWorked = (error: BotyardError) =>
  error.code === 'kubernetes-unreachable' && /no answer came|ECONNRESET|hang up/.test(error.message)

/** As in resources/kubernetes/rbac.yaml. */
const RIGHTS: { verb: string; resource: string; subresource?: string; group?: string }[] = [
  ...['create', 'get', 'list', 'watch', 'delete'].map((verb) => ({ verb, resource: 'pods' })),
  ...['get', 'create'].map((verb) => ({ verb, resource: 'pods', subresource: 'exec' })),
  { verb: 'create', resource: 'networkpolicies', group: 'networking.k8s.io' },
]

/** Says where pods would run, or rejects with what stands in the way. It makes nothing. */
export async function check(config: KubernetesConfig): Promise<string> {
  const cluster = await Cluster.of(config)
  const { context, namespace } = cluster.target
  const { major, minor } = await cluster.asking('give its version', cluster.version.getCode())
  if (major === '1' && parseInt(minor) < 30) throw tooOld()

  const reviews = RIGHTS.map(async (right) => {
    const body = { spec: { resourceAttributes: { ...right, namespace } } }
    const review = cluster.authorization.createSelfSubjectAccessReview({ body })
    const { status } = await cluster.asking('review your rights', review)
    return status?.allowed ? [] : `${right.verb} ${[right.resource, right.subresource].filter(Boolean).join('/')}`
  })
  const missing = (await Promise.all(reviews)).flat()
  if (missing.length > 0) {
    const message = `In the namespace "${namespace}", the context "${context}" may not: ${missing.join(', ')}.`
    throw new BotyardError('kubernetes-forbidden', message, GRANT_RIGHTS)
  }
  return `context "${context}", namespace "${namespace}", Kubernetes ${major}.${parseInt(minor)}`
}
