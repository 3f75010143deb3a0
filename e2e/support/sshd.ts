import { execFileSync, spawn } from 'node:child_process'
import { once } from 'node:events'
import {
  chmodSync,
  chownSync,
  existsSync,
  mkdirSync,
  mkdtempSync,
  readFileSync,
  realpathSync,
  rmSync,
  writeFileSync,
} from 'node:fs'
import { connect, createServer } from 'node:net'
import { tmpdir, userInfo } from 'node:os'
import { join } from 'node:path'
import { stringify } from 'smol-toml'

const SSHD = '/usr/sbin/sshd'
const GUEST_ID = 4242

export const skipSsh = !existsSync(SSHD)

/** Returns the public half. */
export function makeKey(file: string, { type = 'ed25519', passphrase = '' } = {}) {
  execFileSync('ssh-keygen', ['-q', '-t', type, '-N', passphrase, '-C', '', '-f', file])
  return readFileSync(`${file}.pub`, 'utf8').trim()
}

async function listen(server) {
  await once(server.listen(0, '127.0.0.1'), 'listening')
  return server.address().port
}

/**
 * A real sshd on the loopback, behind a relay that can drop its connections. Under root it serves an ordinary account
 * that exists only in its own mount namespace, unless `asRoot`. Otherwise it serves whoever runs the tests.
 */
export async function startSshd({ asRoot = false } = {}) {
  const dir = realpathSync(mkdtempSync(join(tmpdir(), 'botyard-sshd-')))
  const at = (name: string) => join(dir, name)
  const isRoot = process.getuid() === 0
  const isGuest = isRoot && !asRoot
  const user = isGuest ? 'guest' : userInfo().username
  const hostKeys = { ed25519: makeKey(at('host_ed25519')), ecdsa: makeKey(at('host_ecdsa'), { type: 'ecdsa' }) }
  writeFileSync(at('authorized_keys'), `${makeKey(at('key'))}\n`)
  for (const folder of ['home', 'scratch']) mkdirSync(at(folder))
  // Start-up files that print are common, and break a careless client.
  writeFileSync(at('home/.bashrc'), 'echo Welcome; echo Some warning >&2\n')
  chmodSync(dir, 0o755)

  const probe = createServer()
  const sshdPort = await listen(probe)
  await once(probe.close(), 'close')
  const settings = [
    `ListenAddress 127.0.0.1:${sshdPort}`,
    `HostKey ${at('host_ed25519')}`,
    `HostKey ${at('host_ecdsa')}`,
    `AuthorizedKeysFile ${at('authorized_keys')}`,
    'AuthenticationMethods publickey',
    'StrictModes no',
    'PidFile none',
  ]
  writeFileSync(at('sshd_config'), `${settings.join('\n')}\n`)

  let command = [SSHD, '-D', '-e', '-f', at('sshd_config')]
  if (isGuest) {
    for (const name of ['home', 'scratch', 'host_ed25519', 'host_ecdsa']) chownSync(at(name), GUEST_ID, GUEST_ID)
    const account = `${user}:x:${GUEST_ID}:${GUEST_ID}::${at('home')}:/bin/bash\n`
    writeFileSync(at('passwd'), account + readFileSync('/etc/passwd', 'utf8'))
    const asGuest = ['setpriv', `--reuid=${GUEST_ID}`, `--regid=${GUEST_ID}`, '--clear-groups', ...command]
    command = ['unshare', '--mount', 'sh', '-c', 'mount --bind "$0" /etc/passwd && exec "$@"', at('passwd'), ...asGuest]
  } else if (isRoot) mkdirSync('/run/sshd', { recursive: true })

  const sshd = spawn(command[0], command.slice(1), { stdio: ['ignore', 'ignore', 'pipe'] })
  let log = ''
  await new Promise((resolve, reject) => {
    sshd.stderr.on('data', (text) => /Server listening/.test((log += text)) && resolve(undefined))
    sshd.on('close', () => reject(new Error(`sshd did not start: ${log}`)))
  })

  const sockets = new Set()
  let isReachable = true
  const relay = createServer({ noDelay: true }, (client) => {
    if (!isReachable) return client.destroy()
    const server = connect({ port: sshdPort, host: '127.0.0.1', noDelay: true })
    for (const [from, to] of [
      [client, server],
      [server, client],
    ]) {
      sockets.add(from.on('error', () => {}).on('close', () => (sockets.delete(from), to.destroy())))
      from.pipe(to)
    }
  })
  const port = await listen(relay)
  writeFileSync(at('known_hosts'), `[127.0.0.1]:${port} ${hostKeys.ed25519}\n`)
  const config = {
    host: '127.0.0.1',
    port,
    user,
    key_file: at('key'),
    known_hosts: at('known_hosts'),
    scratch_dir: at('scratch'),
  }

  /** Drops every connection, and takes no more until it is called with true. */
  function setReachable(value: boolean) {
    isReachable = value
    if (!value) for (const socket of sockets) socket.destroy()
  }
  return {
    /** The values of `[sandbox.ssh]`. */
    config,
    toml: `[sandbox.ssh]\n${stringify(config)}`,
    dir,
    hostKeys,
    authorize: (publicKey: string) => writeFileSync(at('authorized_keys'), `${publicKey}\n`, { flag: 'a' }),
    setReachable,
    async stop() {
      setReachable(false)
      relay.close()
      if (sshd.kill()) await once(sshd, 'exit')
      rmSync(dir, { recursive: true, force: true })
    },
  }
}
