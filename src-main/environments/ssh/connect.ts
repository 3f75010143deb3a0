import { readFile } from 'node:fs/promises'
import ssh2, { type AnyAuthMethod, type Client, type ServerHostKeyAlgorithm } from 'ssh2'
import { BotyardError, InputError, messageOf } from '../../contract/errors.ts'
import { onAbort } from '../../platform/async.ts'
import { errorCode } from '../../platform/files.ts'
import { fingerprintOf, knownKeys, verdictOn, type KnownKey } from './known-hosts.ts'
import { nameOf, type Target } from './target.ts'

/** A silent host counts as lost after this many probes. */
const KEEP_ALIVE = { keepaliveInterval: 5000, keepaliveCountMax: 5 }

const ALGORITHMS: ServerHostKeyAlgorithm[] = [
  'ssh-ed25519',
  'ecdsa-sha2-nistp256',
  'ecdsa-sha2-nistp384',
  'ecdsa-sha2-nistp521',
  'rsa-sha2-512',
  'rsa-sha2-256',
]

/** Signs in only to a host whose key is known. The agent is never forwarded. */
export async function connectSsh(target: Target, withinMs: number, signal?: AbortSignal): Promise<Client> {
  const { host, port, user: username, keyAlias } = target
  const known = await knownKeys(target.knownHosts, keyAlias ?? host, keyAlias ? 22 : port)
  const { methods, faults } = await waysIn(target)
  signal?.throwIfAborted()

  const client = new ssh2.Client()
  let refusal: BotyardError | undefined
  let stopListening = () => {}
  try {
    return await new Promise<Client>((resolve, reject) => {
      stopListening = onAbort(signal, () => reject(signal?.reason as Error))
      client.on('ready', () => resolve(client.setNoDelay(true)))
      // When the agent fails, the next way in is tried.
      client.on('error', (error) => error.level !== 'agent' && reject(error))
      client.on('close', () => reject(new Error('it closed the connection')))
      client.connect({
        host,
        port,
        username,
        readyTimeout: withinMs,
        ...KEEP_ALIVE,
        algorithms: { serverHostKey: knownFirst(known) },
        hostVerifier: (key: Buffer) => !(refusal = refusalOf(key, known, target)),
        authHandler: methods,
      })
    })
  } catch (error) {
    client.destroy()
    signal?.throwIfAborted()
    throw refusal ?? explain(error, target, faults)
  } finally {
    stopListening()
  }
}

/** A host has keys of several types, and shows the first that we ask for. */
function knownFirst(known: KnownKey[]): ServerHostKeyAlgorithm[] {
  const isKnown = (algorithm: string) => known.some(({ type }) => type === algorithm.replace(/^rsa-.*/, 'ssh-rsa'))
  return [...ALGORITHMS.filter(isKnown), ...ALGORITHMS.filter((algorithm) => !isKnown(algorithm))]
}

function refusalOf(key: Buffer, known: KnownKey[], { host, port, user, knownHosts }: Target): BotyardError | undefined {
  const verdict = verdictOn(key, known)
  const [file] = knownHosts
  const shown = `The key of ${host}, ${fingerprintOf(key)},`
  if (verdict === 'known') return undefined
  if (verdict === 'unknown') {
    const command = `ssh -o UserKnownHostsFile='"${file}"' -p ${port} ${user}@${host}`
    return new BotyardError(
      'ssh-unknown-host',
      `${shown} is not in ${file}.`,
      `If that is its key, record it by signing in once: ${command}`,
    )
  }
  const message = verdict === 'revoked' ? `${shown} has been revoked.` : `${shown} is not the one in ${file}.`
  const hint =
    'Another machine may be posing as it. Ask whoever runs it before you replace the key with "ssh-keygen -R".'
  return new BotyardError('ssh-host-changed', message, hint)
}

async function waysIn({ user: username, keyFiles, namedKey, passphrase, agent }: Target) {
  const methods: AnyAuthMethod[] = []
  const faults: string[] = []
  for (const file of keyFiles) {
    const key = await readFile(file).catch((error: unknown) => {
      if (!namedKey) return undefined
      const message = `The SSH key ${file} cannot be read: ${errorCode(error) ?? messageOf(error)}.`
      throw new InputError(
        'ssh-bad-key',
        message,
        'Correct key_file under [sandbox.ssh], or remove it to use the agent.',
      )
    })
    if (!key) continue
    const parsed = ssh2.utils.parseKey(key, passphrase)
    if (parsed instanceof Error) faults.push(`${file} could not be used: ${parsed.message}.`)
    else if (!parsed.isPrivateKey()) faults.push(`${file} is a public key, and the private one is needed.`)
    else methods.push({ type: 'publickey', username, key: parsed })
  }
  if (agent) methods.splice(namedKey ? methods.length : 0, 0, { type: 'agent', username, agent })
  if (methods.length === 0 && faults.length === 0) faults.push('No key was found, and no agent is running.')
  return { methods, faults }
}

function explain(error: unknown, target: Target, faults: string[]): BotyardError {
  if ((error as { level?: string }).level === 'client-authentication') {
    const hint =
      'Set key_file, and its passphrase, under [sandbox.ssh], or add the key to your agent with "ssh-add". Passwords are not used.'
    return new BotyardError('ssh-denied', [`${nameOf(target)} accepted no key.`, ...faults].join(' '), hint)
  }
  const message = `${nameOf(target)} cannot be reached over SSH: ${errorCode(error) ?? messageOf(error)}.`
  return new BotyardError(
    'ssh-unreachable',
    message,
    'Check the host and port under [sandbox.ssh], and your network or VPN.',
  )
}
