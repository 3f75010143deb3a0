import type { Config } from '../../contract/config.ts'
import type { Host, HostAddress } from './host.ts'

/** What the hosts need of the workspace. */
export interface Settings {
  readonly home: string
  config(): Promise<Config>
  besideConfig(path: string): string
  reveal(text: string, onSecret: (secret: string) => void): Promise<string>
}

interface HostKind {
  /** For the model. */
  description: string
  /** Without an address, the one that the config names. */
  host(settings: Settings, address?: HostAddress): Promise<Host>
  /** Rejects with why a run could not start there, or names the place that answered. */
  check(settings: Settings): Promise<string>
}

const loadKubernetes = () => import('../kubernetes/kubernetes-host.ts')
const loadLocal = () => import('../local/local-host.ts')
const loadSsh = () => import('../ssh/ssh-host.ts')

const NO_SANDBOX = 'It is no sandbox, so touch nothing there but your folder and what the task names.'

export const hostKinds: Record<Host['kind'], HostKind> = {
  kubernetes: {
    description: 'You work in a Linux container, without the rights to install system packages.',
    host: async (settings, address) => {
      const { hostAt, newHost } = await loadKubernetes()
      return address ? hostAt(address) : newHost(await kubernetesConfig(settings), settings.home)
    },
    check: async (settings) => (await loadKubernetes()).check(await kubernetesConfig(settings)),
  },
  local: {
    description: `You work on the user's own computer. ${NO_SANDBOX}`,
    host: async () => new (await loadLocal()).LocalHost(),
    check: () => Promise.resolve('this computer'),
  },
  ssh: {
    description: `You work in the user's account on another computer. ${NO_SANDBOX}`,
    host: async (settings, address) => (await loadSsh()).newHost(await sshConfig(settings, address)),
    check: async (settings) => (await loadSsh()).check(await sshConfig(settings)),
  },
}

export const isHostKind = (name: string): name is keyof typeof hostKinds => Object.hasOwn(hostKinds, name)

async function kubernetesConfig(settings: Settings) {
  const { kubeconfig, ...rest } = (await settings.config()).sandbox.kubernetes
  return { ...rest, kubeconfig: kubeconfig && settings.besideConfig(kubeconfig) }
}

/** An address holds no passphrase, so that comes from the config in any case. */
async function sshConfig(settings: Settings, address?: HostAddress) {
  const { passphrase, key_file, known_hosts, ...rest } = (await settings.config()).sandbox.ssh
  const files = {
    key_file: key_file && settings.besideConfig(key_file),
    known_hosts: known_hosts && settings.besideConfig(known_hosts),
  }
  return {
    ...(address ?? { ...rest, ...files }),
    passphrase: passphrase && (await settings.reveal(passphrase, () => {})),
  }
}
