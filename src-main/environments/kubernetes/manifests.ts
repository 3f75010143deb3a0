import { hash } from 'node:crypto'
import { hostname } from 'node:os'
import type { V1Container, V1NetworkPolicy, V1Pod, V1PodSpec } from '@kubernetes/client-node'
import { OUTPUTS_FOLDER, type FileCopy, type SandboxSpec } from '../../agent/environment.ts'
import { thisOwner } from '../../platform/owner.ts'
import { QUIET } from '../shell/scripts.ts'

export const CONTAINER = 'sandbox'
export const label = { owner: 'botyard.owner', workspace: 'botyard.workspace', sandbox: 'botyard.sandbox' } as const

/** "nobody", which has a name in nearly every image. Git and others refuse an id that has none. */
const BOT_ID = 65_534
/** What package managers need, and `setpriv` to give it all up. The "baseline" Pod Security level allows these. */
const INSTALLER_CAPABILITIES = ['CHOWN', 'DAC_OVERRIDE', 'FOWNER', 'FSETID', 'KILL', 'SETGID', 'SETPCAP', 'SETUID']

/** For placing, installing and waiting for approval, none of which is on the run's clock. */
const ALLOWANCE_SECONDS = 6 * 3600
const UNLIMITED_RUN_SECONDS = 18 * 3600
const LONGEST_DEADLINE = 2 ** 31 - 1
const REQUESTS = { milliCpus: 100, memoryMb: 128 }

/** It waits on a pipe that stays silent, and collects orphans meanwhile. It starts no program that a bot could swap. */
const FIRST_PROCESS = `trap '' HUP INT TERM; exec 3<> <(:); while :; do read -r -u 3 -t 5 _; done`

const VARIABLES = ['HOME=/root', 'LANG=C.UTF-8', ...QUIET].map((pair) => pair.split('='))

/** Goes before a bot's command in a root container. The path is absolute since a bot may own part of `PATH`. */
export const AS_BOT = [
  '/usr/bin/setpriv',
  `--reuid=${BOT_ID}`,
  `--regid=${BOT_ID}`,
  '--clear-groups',
  ...['--inh-caps', '--bounding-set'].map(
    (option) => `${option}=${INSTALLER_CAPABILITIES.map((name) => `-${name.toLowerCase()}`).join()}`,
  ),
]

/** With the computer's name, since only there can an owner be told to be dead. */
export const workspaceLabel = (workspace: string) => hash('sha256', `${hostname()}\0${workspace}`).slice(0, 32)

export const runsAsRoot = (pod: V1Pod) => pod.spec?.securityContext?.runAsUser === 0

export interface PodRequest {
  name: string
  workspace: string
  image: string
  spec: SandboxSpec
  copies: readonly FileCopy[]
}

export function podManifest({ name, workspace, image, spec, copies }: PodRequest): V1Pod {
  const milliCpus = Math.ceil(spec.limits.cpus * 1000)
  const amounts = (cpu: number, memory: number) => ({ cpu: `${cpu}m`, memory: `${memory}Mi` })
  const container: V1Container = {
    name: CONTAINER,
    image,
    command: ['bash', '-c', FIRST_PROCESS],
    workingDir: '/',
    env: VARIABLES.map(([name = '', value]) => ({ name, value })),
    resources: {
      limits: amounts(milliCpus, spec.limits.memoryMb),
      requests: amounts(Math.min(milliCpus, REQUESTS.milliCpus), Math.min(spec.limits.memoryMb, REQUESTS.memoryMb)),
    },
  }
  const folders = botsFolders(spec)
  const needsRoot =
    spec.installations.some(({ install }) => install.length > 0) ||
    copies.some(({ sandboxPath }) => !folders.some((folder) => isBelow(folder, sandboxPath)))
  const seconds = Math.ceil(spec.timeoutSeconds ?? UNLIMITED_RUN_SECONDS) + ALLOWANCE_SECONDS

  return {
    metadata: {
      name,
      labels: {
        'app.kubernetes.io/managed-by': 'botyard',
        [label.sandbox]: name,
        [label.owner]: thisOwner,
        [label.workspace]: workspaceLabel(workspace),
      },
      annotations: { 'cluster-autoscaler.kubernetes.io/safe-to-evict': 'false' },
    },
    spec: {
      restartPolicy: 'Never',
      activeDeadlineSeconds: Math.min(seconds, LONGEST_DEADLINE),
      // With none, the pod's record would go before its processes do, and its NetworkPolicy with it.
      terminationGracePeriodSeconds: 1,
      automountServiceAccountToken: false,
      enableServiceLinks: false,
      nodeSelector: { 'kubernetes.io/os': 'linux' },
      ...(needsRoot ? withRoot(container) : withoutRoot(container, folders)),
    },
  }
}

const isBelow = (folder: string, path: string) => path.startsWith(`${folder}/`)

function botsFolders({ mount }: SandboxSpec): string[] {
  const own = ['/root', '/tmp', '/workdir', OUTPUTS_FOLDER]
  const path = mount?.sandboxPath
  return path && !own.some((folder) => path === folder || isBelow(folder, path)) ? [...own, path] : own
}

const seccompProfile = { type: 'RuntimeDefault' }
const confined = (add?: string[]) => ({
  privileged: false,
  allowPrivilegeEscalation: false,
  capabilities: { drop: ['ALL'], add },
})

function withRoot(container: V1Container): V1PodSpec {
  return {
    securityContext: { runAsUser: 0, runAsGroup: 0, seccompProfile },
    containers: [{ ...container, securityContext: confined(INSTALLER_CAPABILITIES) }],
  }
}

/** A volume's top belongs to root, which tar and git object to. So a first container makes the bot's folders in one. */
function withoutRoot(container: V1Container, folders: string[]): V1PodSpec {
  const name = 'work'
  const base = { ...container, securityContext: confined() }
  const volumeMounts = folders.map((mountPath, index) => ({ name, mountPath, subPath: String(index) }))
  const command = ['mkdir', ...volumeMounts.map(({ subPath }) => `/work/${subPath}`)]
  return {
    securityContext: { runAsNonRoot: true, runAsUser: BOT_ID, runAsGroup: BOT_ID, seccompProfile },
    volumes: [{ name, emptyDir: {} }],
    initContainers: [{ ...base, name: 'folders', command, volumeMounts: [{ name, mountPath: '/work' }] }],
    containers: [{ ...base, volumeMounts }],
  }
}

/** It belongs to the pod, so the cluster deletes it with the pod. */
export function denyAllManifest(name: string, podUid: string): V1NetworkPolicy {
  return {
    metadata: { name, ownerReferences: [{ apiVersion: 'v1', kind: 'Pod', name, uid: podUid }] },
    spec: { podSelector: { matchLabels: { [label.sandbox]: name } }, policyTypes: ['Ingress', 'Egress'] },
  }
}
