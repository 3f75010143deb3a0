import { delimiter } from 'node:path'
import { setTimeout } from 'node:timers/promises'

const DOCKER_VARIABLES = ['DOCKER_HOST', 'DOCKER_CONTEXT', 'DOCKER_CONFIG', 'DOCKER_CERT_PATH', 'DOCKER_TLS_VERIFY']
const NETWORK_VARIABLES = [
  'NODE_EXTRA_CA_CERTS',
  ...['http_proxy', 'https_proxy', 'no_proxy'].flatMap((name) => [name, name.toUpperCase()]),
]
const PATIENCE_MS = 3000

let adopting: Promise<unknown> = Promise.resolve()

/** An app started from a dock lacks what the user's shell profile sets. This takes the PATH, Docker and the proxy. */
export function adoptLoginShell(): void {
  const adopt = async () => {
    const shell = await (await import('shell-env')).shellEnv()
    const folders = [shell.PATH, process.env.PATH].flatMap((path) => path?.split(delimiter) ?? [])
    process.env.PATH = [...new Set(folders)].join(delimiter)
    for (const name of [...DOCKER_VARIABLES, ...NETWORK_VARIABLES]) if (shell[name]) process.env[name] ??= shell[name]
  }
  // A profile may be slow, or wait for input.
  adopting = Promise.race([adopt().catch(() => {}), setTimeout(PATIENCE_MS, undefined, { ref: false })])
}

/** Whatever looks for a program, for Docker or for the proxy, waits for this. */
export async function loginShellAdopted(): Promise<void> {
  await adopting
}
