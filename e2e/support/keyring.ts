import { spawn, spawnSync, type ChildProcess } from 'node:child_process'
import { once } from 'node:events'
import { mkdtemp, rm, writeFile } from 'node:fs/promises'
import { join } from 'node:path'
import { setTimeout } from 'node:timers/promises'

const PROGRAMS = ['dbus-daemon', 'dbus-send', 'gnome-keyring-daemon']

export const lacksKeyring = process.platform !== 'linux' || PROGRAMS.some((name) => spawnSync('which', [name]).status)
export const KEYRING_NEEDS = "needs Debian's dbus and gnome-keyring"

/** With no services to start, the bus runs nothing that a test did not. */
const busConfig = (address: string) => `<busconfig><type>session</type><listen>${address}</listen>
<policy context="default"><allow send_destination="*"/><allow receive_sender="*"/><allow own="*"/></policy></busconfig>`

/** A real Secret Service, on a bus and in a home of its own. */
export async function startKeyring() {
  // Not under TMPDIR, which can be too long for a socket's path.
  const home = await mkdtemp('/tmp/botyard-keyring-')
  const env = { DBUS_SESSION_BUS_ADDRESS: `unix:path=${join(home, 'bus')}` }
  const options = { env: { ...env, PATH: process.env.PATH, HOME: home, XDG_RUNTIME_DIR: home } }
  const send = (...args: string[]) =>
    spawnSync('dbus-send', ['--session', '--print-reply', '--dest=org.freedesktop.secrets', ...args], options)
  const service = (method: string, argument: string) =>
    send('/org/freedesktop/secrets', `org.freedesktop.Secret.Service.${method}`, argument)

  await writeFile(join(home, 'bus.conf'), busConfig(env.DBUS_SESSION_BUS_ADDRESS))
  const bus = spawn('dbus-daemon', ['--nofork', '--print-address', `--config-file=${join(home, 'bus.conf')}`], options)
  await once(bus.stdout, 'data')
  const daemon = spawn('gnome-keyring-daemon', ['--foreground', '--unlock', '--components=secrets'], options)
  daemon.stdin.end('login password')

  async function stop() {
    for (const child of [daemon, bus]) await end(child)
    await rm(home, { recursive: true, force: true })
  }
  for (let tries = 0; !String(service('ReadAlias', 'string:default').stdout).includes('/collection/'); tries++) {
    if (tries > 200) throw await stop().then(() => new Error('The keyring did not start.'))
    await setTimeout(50)
  }
  return {
    env,
    lock: () => service('Lock', 'array:objpath:/org/freedesktop/secrets/collection/login'),
    freeze: () => daemon.kill('SIGSTOP'),
    thaw: () => daemon.kill('SIGCONT'),
    stop,
  }
}

async function end(child: ChildProcess) {
  if (child.kill('SIGKILL')) await once(child, 'exit')
}
