import { readFile } from 'node:fs/promises'
import { homedir, userInfo } from 'node:os'
import { join } from 'node:path'
import SSHConfig from 'ssh-config'
import type { SshConfig } from '../../contract/config.ts'
import { InputError } from '../../contract/errors.ts'
import { ifExists, resolveUserPath } from '../../platform/files.ts'

const USUAL_KEYS = ['id_ed25519', 'id_ecdsa', 'id_rsa']

/** Whom to connect to, and how. */
export interface Target {
  host: string
  port: number
  user: string
  /** The name that `known_hosts` has it under. */
  keyAlias?: string
  knownHosts: string[]
  keyFiles: string[]
  /** The one that config.toml names, which must therefore be usable. */
  namedKey?: string
  passphrase?: string
  agent?: string
}

export const nameOf = ({ user, host, port }: Target) => `${user}@${host}${port === 22 ? '' : `:${port}`}`

/** Fills the gaps of `[sandbox.ssh]` from `~/.ssh/config`, then as `ssh` would. */
export async function targetOf(config: SshConfig): Promise<Target> {
  const [, userInHost, alias] = /^(?:(.+)@)?(.+)$/.exec(config.host?.trim() ?? '') ?? []
  if (!alias) {
    const hint = 'Name one under Sandbox in Settings, or as host under [sandbox.ssh] in config.toml.'
    throw new InputError('ssh-not-set-up', 'No SSH host is set.', hint)
  }
  const folder = join(homedir(), '.ssh')
  const text = (await ifExists(readFile(join(folder, 'config'), 'utf8'))) ?? ''
  const found = SSHConfig.parse(text).compute(alias, { ignoreCase: true, matchExec: false })
  const all = (key: string) => [found[key] ?? []].flat()
  const first = (key: string) => all(key).at(0)
  const paths = (key: string) => all(key).map((path) => resolveUserPath(homedir(), path))

  if ((first('proxyjump') ?? first('proxycommand') ?? 'none') !== 'none') {
    const message = `~/.ssh/config reaches ${alias} through a jump host or a proxy, which Botyard cannot do.`
    throw new InputError('ssh-proxy', message, 'Forward a port with "ssh -L", and name that port instead.')
  }
  const orElse = (list: string[], usual: string[]) => (list.length > 0 ? list : usual)
  const usualKeys = orElse(
    paths('identityfile'),
    USUAL_KEYS.map((name) => join(folder, name)),
  )
  const usualHosts = [...orElse(paths('userknownhostsfile'), [join(folder, 'known_hosts')]), '/etc/ssh/ssh_known_hosts']
  const usualAgent = process.platform === 'win32' ? String.raw`\\.\pipe\openssh-ssh-agent` : undefined
  return {
    host: first('hostname')?.replaceAll('%h', alias) ?? alias,
    port: config.port ?? Number(first('port') ?? 22),
    user: config.user ?? userInHost ?? first('user') ?? userInfo().username,
    keyAlias: first('hostkeyalias'),
    knownHosts: config.known_hosts ? [config.known_hosts] : usualHosts,
    keyFiles: config.key_file ? [config.key_file] : usualKeys,
    namedKey: config.key_file,
    passphrase: config.passphrase,
    agent: process.env.SSH_AUTH_SOCK || usualAgent,
  }
}
