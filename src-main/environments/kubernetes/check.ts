import type { KubernetesConfig } from '../../contract/config-sandbox.ts'
import { BotyardError } from '../../contract/errors.ts'
import { Cluster, GRANT_RIGHTS } from './cluster.ts'
import { tooOld } from './exec.ts'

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
