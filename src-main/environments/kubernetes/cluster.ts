import * as k8s from '@kubernetes/client-node'
import type { KubernetesConfig } from '../../contract/config.ts'
import { BotyardError, messageOf, orUndefined } from '../../contract/errors.ts'
import { loadKubeconfig, type Target } from './kubeconfig.ts'

export const ANSWER_WITHIN_MS = 30_000
export const GRANT_RIGHTS = 'Apply resources/kubernetes/rbac.yaml to the namespace, and bind its role to your user.'

/** One namespace of one cluster. */
export class Cluster {
  readonly core: k8s.CoreV1Api
  readonly networking: k8s.NetworkingV1Api
  readonly authorization: k8s.AuthorizationV1Api
  readonly version: k8s.VersionApi

  private constructor(
    readonly client: k8s.KubeConfig,
    readonly target: Target,
  ) {
    const configuration = withTimeLimit(client, target.server)
    this.core = new k8s.CoreV1Api(configuration)
    this.networking = new k8s.NetworkingV1Api(configuration)
    this.authorization = new k8s.AuthorizationV1Api(configuration)
    this.version = new k8s.VersionApi(configuration)
  }

  static async of(config: KubernetesConfig): Promise<Cluster> {
    const { client, target } = await loadKubeconfig(config)
    return new Cluster(client, target)
  }

  async findPod(name: string): Promise<k8s.V1Pod | undefined> {
    const reading = this.core.readNamespacedPod({ name, namespace: this.target.namespace })
    return this.asking('read the pod', reading.catch(unlessMissing))
  }

  async deletePod(name: string): Promise<void> {
    const deleting = this.core.deleteNamespacedPod({ name, namespace: this.target.namespace })
    await this.asking(`delete the pod ${name}`, deleting.catch(unlessMissing))
  }

  /** Gives a failure its cause and remedy. `action` completes "The cluster refused to". */
  asking<Value>(action: string, request: Promise<Value>): Promise<Value> {
    return request.catch((error: unknown) => Promise.reject(this.explain(action, error)))
  }

  private explain(action: string, error: unknown): BotyardError {
    const { context, server, namespace } = this.target
    const status = statusOf(error)
    if (status === undefined) {
      const reason = error instanceof Error && error.name === 'AbortError' ? 'no answer came' : messageOf(error)
      const hint = `Check your connection, and that "kubectl --context ${context} version" works.`
      return new BotyardError('kubernetes-unreachable', `The cluster at ${server} cannot be reached: ${reason}`, hint)
    }
    if (status === 401) {
      const message = `The cluster does not accept the credentials of the context "${context}".`
      return new BotyardError('kubernetes-unauthorized', message, 'Log in again, or renew the token in the kubeconfig.')
    }
    const reason = reasonOf(error as k8s.ApiException<unknown>)
    const refusal = (code: string, hint: string) =>
      new BotyardError(code, `The cluster refused to ${action}: ${reason}`, hint, { cause: error })
    if (/cannot \w+ resource/.test(reason)) return refusal('kubernetes-forbidden', GRANT_RIGHTS)
    if (/(exceeded|failed) quota|usage per (Container|Pod)/.test(reason)) {
      const hint = 'Lower memory_mb or cpus under [sandbox], run fewer at once, or have the namespace’s limits raised.'
      return refusal('kubernetes-quota', hint)
    }
    if (reason.includes('violates PodSecurity')) {
      const hint =
        'Installing tools and copying their files needs a root container, which the "baseline" level allows. Use such a namespace, or put the tools in the image and leave out their install and copy lists.'
      return refusal('kubernetes-admission', hint)
    }
    if (status === 404) return refusal('kubernetes-refused', `Check that the namespace "${namespace}" exists.`)
    return refusal('kubernetes-refused', 'Try again, or show this to whoever runs the cluster.')
  }
}

export const statusOf = (error: unknown) => (error instanceof k8s.ApiException ? error.code : undefined)

function unlessMissing(error: unknown): undefined {
  if (statusOf(error) !== 404) throw error
}

/** The library leaves the body as text for a status that it does not expect. */
function reasonOf({ body, code }: k8s.ApiException<unknown>): string {
  const read = () => ((typeof body === 'string' ? JSON.parse(body) : body) as { message?: string }).message
  return orUndefined(read) ?? `status ${code}`
}

function withTimeLimit(client: k8s.KubeConfig, server: string): k8s.Configuration {
  const pre = (request: k8s.RequestContext) => {
    request.setSignal(AbortSignal.timeout(ANSWER_WITHIN_MS))
    return Promise.resolve(request)
  }
  return k8s.createConfiguration({
    baseServer: new k8s.ServerConfiguration(server, {}),
    authMethods: { default: client },
    promiseMiddleware: [{ pre, post: (response) => Promise.resolve(response) }],
  })
}
