// Lends the user's proxy and company CA to a container that installs, and to no image that comes of it.
// A run that has a network gets the CA alone.
import { Readable } from 'node:stream'
import { rootCertificates } from 'node:tls'
import { pack } from 'tar-stream'
import type { Progress, SandboxSpec } from '../../agent/environment.ts'
import { Redactor } from '../../agent/redactor.ts'
import { quote } from '../../platform/escape.ts'
import { extraCertificates, isLoopback, proxiesInUse } from '../../platform/network-settings.ts'
import type { User } from '../copy/archive.ts'
import { exportCommands } from '../shell/own-commands.ts'

/** Not in /tmp, which installs often empty. The Dockerfile names this folder and its script too. */
const FOLDER = 'run/botyard-access'
const BUNDLE = `/${FOLDER}/ca.pem`
const SUDO_RULE = '/etc/sudoers.d/botyard-access'

const CA_VARIABLES = {
  APT_CONFIG: `/${FOLDER}/apt.conf`,
  CURL_CA_BUNDLE: BUNDLE,
  GIT_SSL_CAINFO: BUNDLE,
  NODE_EXTRA_CA_CERTS: BUNDLE,
  PIP_CERT: BUNDLE,
  REQUESTS_CA_BUNDLE: BUNDLE,
  SSL_CERT_FILE: BUNDLE,
}

type Variables = Record<string, string>

export class InstallAccess {
  private constructor(
    /** These may hold a password, so they are never in a file or in a container's own settings. */
    readonly proxyVariables: Variables,
    private readonly certificates: string[],
  ) {}

  static async for(spec: SandboxSpec, progress: Progress): Promise<InstallAccess> {
    return new InstallAccess(await proxyVariablesFor(spec, progress), await extraCertificates(spec.caFile))
  }

  static async forRun({ caFile }: SandboxSpec): Promise<InstallAccess> {
    return new InstallAccess({}, await extraCertificates(caFile))
  }

  get isNeeded(): boolean {
    return Object.keys(this.variables).length > 0
  }

  /** To unpack at the root, or to build from. */
  archive(others: Variables = {}, owner?: User): Readable {
    const trusting = [
      // The image may trust authorities of its own.
      `cat /etc/ssl/certs/ca-certificates.crt >>${BUNDLE} 2>/dev/null || :`,
      ...exportCommands(CA_VARIABLES),
    ]
    const files = {
      ...others,
      [`${FOLDER}/ca.pem`]: `${[...new Set([...this.certificates, ...rootCertificates])].join('\n')}\n`,
      [`${FOLDER}/apt.conf`]: `Acquire::https::CaInfo "${BUNDLE}";\n`,
      [`${FOLDER}/trust.sh`]: this.certificates.length > 0 ? `${trusting.join('\n')}\n` : '',
    }
    const archive = pack()
    for (const [name, content] of Object.entries(files)) archive.entry({ name, ...owner }, content)
    archive.finalize()
    return Readable.from(archive)
  }

  /** These two are for the shell of a container that has the archive. */
  readonly trust = `. /${FOLDER}/trust.sh`

  get enter(): string {
    const rule = `Defaults env_keep += "${Object.keys(this.variables).join(' ')}"`
    const forSudo = `{ echo ${quote(rule)} >${SUDO_RULE}; } 2>/dev/null || :`
    return [this.trust, ...exportCommands(this.proxyVariables), forSudo].join('\n')
  }

  readonly leave = `command -p rm -rf /${FOLDER} ${SUDO_RULE}`

  /** Whether `NAME=value` is one that was lent, or a copy that an install made of one. */
  isLent(variable: string): boolean {
    const lent = Object.entries(this.variables).some(([name, value]) => variable === `${name}=${value}`)
    return (
      lent || variable.includes(`/${FOLDER}/`) || this.passwords.some((password) => variable.includes(`:${password}@`))
    )
  }

  /** Installers print the proxy's address when it fails them. */
  masking(progress: Progress): Progress {
    const { text } = new Redactor(this.passwords.map((password) => `:${password}@`))
    return {
      notice: (level, words) => progress.notice(level, words),
      begin: (preparation) => progress.begin(preparation),
      output: (output) => progress.output(text(output)),
    }
  }

  private get variables(): Variables {
    return { ...this.proxyVariables, ...(this.certificates.length > 0 && CA_VARIABLES) }
  }

  private get passwords(): string[] {
    return Object.values(this.proxyVariables).flatMap((value) => /:\/\/[^:/]*:(.+)@/.exec(value)?.[1] ?? [])
  }
}

/** In both cases, since apt and curl read only the small letters, and some programs only the capitals. */
async function proxyVariablesFor({ installNetwork }: SandboxSpec, progress: Progress): Promise<Variables> {
  const { no_proxy, ...proxies } = await proxiesInUse()
  const given = Object.entries(proxies).filter((entry): entry is [string, string] => Boolean(entry[1]))
  const reachable = given.flatMap(([name, url]): [string, string][] => {
    if (installNetwork === 'host' || !isLoopback(url)) return [[name, url]]
    // Docker Desktop has a name for this computer. On Linux, a container cannot reach its loopback.
    if (process.platform === 'linux') return []
    return [[name, Object.assign(new URL(url), { hostname: 'host.docker.internal' }).href]]
  })
  if (reachable.length < given.length) {
    const warning = `Your proxy is on this computer's loopback, so installing goes without it. To use it, set install_network = "host" under [sandbox] in config.toml.`
    progress.notice('warning', warning)
  }
  if (reachable.length === 0) return {}
  const exceptions = no_proxy === '*' ? '*' : ['localhost', '127.0.0.1', no_proxy].filter(Boolean).join()
  const all: [string, string][] = [...reachable, ['no_proxy', exceptions]]
  return Object.fromEntries(all.flatMap(([name, value]) => [name, name.toUpperCase()].map((key) => [key, value])))
}
