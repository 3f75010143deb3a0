// The user's proxy and company CA, as the variables and the config give them.
import { X509Certificate } from 'node:crypto'
import { readFile } from 'node:fs/promises'
import { InputError, orUndefined } from '../contract/errors.ts'
import { loginShellAdopted } from './login-shell.ts'

export interface Proxies {
  http_proxy?: string
  https_proxy?: string
  no_proxy?: string
}

export function isLoopback(url: string): boolean {
  return /^(localhost|127(\.\d+){3}|\[::1\])$/.test(new URL(url).hostname)
}

/** Small letters win over capitals, as in curl. */
export async function proxiesInUse(): Promise<Proxies> {
  await loginShellAdopted()
  const read = (name: string) => process.env[name]?.trim() || process.env[name.toUpperCase()]?.trim() || undefined
  const address = (name: string) => {
    const given = read(name)
    const url = given && (given.includes('://') ? given : `http://${given}`)
    if (!url || URL.parse(url)?.hostname) return url
    const hint = 'Write it as http://user:password@host:port, with any special character of the password %-encoded.'
    throw new InputError('proxy-invalid', `${name.toUpperCase()} is not the address of a proxy.`, hint)
  }
  return { http_proxy: address('http_proxy'), https_proxy: address('https_proxy'), no_proxy: read('no_proxy') }
}

/** Without the user name and password. */
export function proxyHosts({ http_proxy, https_proxy }: Proxies): string[] {
  return [...new Set([https_proxy, http_proxy].flatMap((url) => (url ? [new URL(url).host] : [])))]
}

/** Each certificate as PEM. Nothing else in the files is taken, since a private key may be among it. */
export async function extraCertificates(caFile?: string): Promise<string[]> {
  await loginShellAdopted()
  // Node only warns about a file that it cannot read.
  const variable = process.env.NODE_EXTRA_CA_CERTS
  const inVariable = variable ? await certificatesIn(variable).catch(() => []) : []
  return [...new Set([...inVariable, ...(caFile ? await configuredCertificates(caFile) : [])])]
}

async function configuredCertificates(file: string): Promise<string[]> {
  const hint = 'Set ca_file under [network] in config.toml to a PEM file, which has a line "BEGIN CERTIFICATE".'
  const certificates = await certificatesIn(file).catch(() => {
    throw new InputError('ca-unusable', `The certificate file ${file} cannot be read.`, hint)
  })
  if (certificates.length > 0 && certificates.every(isCertificate)) return certificates
  throw new InputError('ca-unusable', `${file} holds no certificate, or a damaged one.`, hint)
}

async function certificatesIn(file: string): Promise<string[]> {
  return (await readFile(file, 'utf8')).match(/-----BEGIN CERTIFICATE-----[^-]+-----END CERTIFICATE-----/g) ?? []
}

function isCertificate(pem: string): boolean {
  return orUndefined(() => Boolean(new X509Certificate(pem))) ?? false
}
