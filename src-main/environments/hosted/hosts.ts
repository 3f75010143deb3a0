import type { Workspace } from '../../workspace/workspace.ts'
import type { Host, HostAddress } from './host.ts'

interface HostKind {
  /** For the model. */
  description: string
  /** Without an address, the one that the config names. */
  host(workspace: Workspace, address?: HostAddress): Promise<Host>
  /** Rejects with why a run could not start there, or names the place that answered. */
  check(workspace: Workspace): Promise<string>
}

const loadKubernetes = () => import('../kubernetes/kubernetes-host.ts')
const loadLocal = () => import('../local/local-host.ts')
const loadSsh = () => import('../ssh/ssh-host.ts')

const NO_SANDBOX = 'It is no sandbox, so touch nothing there but your folder and what the task names.'

export const hostKinds: Record<Host['kind'], HostKind> = {
  kubernetes: {
    description: 'You work in a Linux container, without the rights to install system packages.',
    host: async (workspace, address) => {
      const { hostAt, newHost } = await loadKubernetes()
      return address ? hostAt(address) : newHost(await kubernetesConfig(workspace), workspace.home)
    },
    check: async (workspace) => (await loadKubernetes()).check(await kubernetesConfig(workspace)),
  },
  local: {
    description: `You work on the user's own computer. ${NO_SANDBOX}`,
    host: async () => new (await loadLocal()).LocalHost(),
    check: () => Promise.resolve('this computer'),
  },
  ssh: {
    description: `You work in the user's account on another computer. ${NO_SANDBOX}`,
    host: async (workspace, address) => (await loadSsh()).newHost(await sshConfig(workspace, address)),
    check: async (workspace) => (await loadSsh()).check(await sshConfig(workspace)),
  },
}

export const isHostKind = (name: string): name is keyof typeof hostKinds => Object.hasOwn(hostKinds, name)

async function kubernetesConfig(workspace: Workspace) {
  const { kubeconfig, ...rest } = (await workspace.config()).sandbox.kubernetes
  return { ...rest, kubeconfig: kubeconfig && workspace.besideConfig(kubeconfig) }
}

/** An address holds no passphrase, so that comes from the config in any case. */
async function sshConfig(workspace: Workspace, address?: HostAddress) {
  const { passphrase, key_file, known_hosts, ...rest } = (await workspace.config()).sandbox.ssh
  const beside = (path?: string) => path && workspace.besideConfig(path)
  return {
    ...(address ?? { ...rest, key_file: beside(key_file), known_hosts: beside(known_hosts) }),
    passphrase: passphrase && (await workspace.reveal(passphrase, () => {})),
  }
}
