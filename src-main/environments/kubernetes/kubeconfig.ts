import { readFile } from 'node:fs/promises'
import { homedir } from 'node:os'
import { delimiter, dirname, join, resolve } from 'node:path'
import { KubeConfig } from '@kubernetes/client-node'
import type { KubernetesConfig } from '../../contract/config.ts'
import { InputError, messageOf } from '../../contract/errors.ts'
import { ifExists } from '../../platform/files.ts'

/** Where pods go. It holds no secret. */
export interface Target {
  /** One path or several, as in `KUBECONFIG`. */
  kubeconfig: string
  context: string
  server: string
  namespace: string
}

const NAMESPACE = /^[a-z0-9]([a-z0-9-]{0,61}[a-z0-9])?$/

/** Not the library's `loadFromDefault`, which falls back to the cluster that it runs in, and then to localhost. */
export async function loadKubeconfig(config: KubernetesConfig): Promise<{ client: KubeConfig; target: Target }> {
  const listed = config.kubeconfig ?? (process.env.KUBECONFIG || join(homedir(), '.kube', 'config'))
  const files = listed.split(delimiter).flatMap((file) => (file ? resolve(file) : []))
  const parts = (await Promise.all(files.map(read))).filter((part) => part !== undefined)
  if (parts.length === 0) {
    const hint = 'Set kubeconfig under [sandbox.kubernetes] in the config, or the variable KUBECONFIG.'
    throw new InputError('no-kubeconfig', `There is no kubeconfig at ${files.join(' or ')}.`, hint)
  }

  // The first of a name wins, as with kubectl.
  const client = new KubeConfig()
  const context = config.context ?? parts.find((part) => part.currentContext)?.currentContext ?? ''
  client.loadFromOptions({
    clusters: parts.flatMap((part) => part.clusters),
    users: parts.flatMap((part) => part.users),
    contexts: parts.flatMap((part) => part.contexts),
    currentContext: context,
  })
  const server = client.getCurrentCluster()?.server
  if (!server) {
    const names = client.contexts.map(({ name }) => name).join(', ') || 'none'
    throw new InputError(
      'unknown-kubernetes-context',
      context ? `The kubeconfig has no cluster for the context "${context}".` : 'The kubeconfig names no context.',
      `Set context under [sandbox.kubernetes] in the config. The kubeconfig has: ${names}.`,
    )
  }
  const namespace = config.namespace ?? client.getContextObject(context)?.namespace ?? 'default'
  if (!NAMESPACE.test(namespace)) {
    const hint = 'Use up to 63 small letters, digits and hyphens.'
    throw new InputError('invalid-namespace', `"${namespace}" cannot be the name of a Kubernetes namespace.`, hint)
  }
  return { client, target: { kubeconfig: files.join(delimiter), context, server, namespace } }
}

async function read(file: string): Promise<KubeConfig | undefined> {
  try {
    const text = await ifExists(readFile(file, 'utf8'))
    if (!text?.trim()) return undefined
    const part = new KubeConfig()
    part.loadFromString(text)
    part.makePathsAbsolute(dirname(file))
    return part
  } catch (error) {
    // The lines after the first quote the file, which holds credentials.
    const [reason] = messageOf(error).split('\n')
    const hint = 'Correct it until "kubectl config view" accepts it.'
    throw new InputError('invalid-kubeconfig', `The kubeconfig ${file} cannot be read: ${reason}`, hint)
  }
}
