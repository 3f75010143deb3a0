import { execFileSync } from 'node:child_process'
import { once } from 'node:events'
import { mkdtempSync, readFileSync, rmSync } from 'node:fs'
import { createServer, request, type RequestListener } from 'node:http'
import { createServer as createTlsServer } from 'node:https'
import { connect } from 'node:net'
import { tmpdir } from 'node:os'
import { join } from 'node:path'

/** No resolver knows this name, so only the proxy can reach it. */
export const COMPANY_HOST = 'inside.company.test'
export const PROXY_PASSWORD = 'pr0xy-s3cret'

export const NO_PROXIES = Object.fromEntries(
  ['http_proxy', 'https_proxy', 'no_proxy'].flatMap((name) => [
    [name, ''],
    [name.toUpperCase(), ''],
  ]),
)

function makeCertificates(folder: string) {
  const make = (name: string, ...more: string[]) => {
    const key = `-newkey ec -pkeyopt ec_paramgen_curve:prime256v1 -nodes -keyout ${name}.key`
    const args = `req -x509 -days 2 -subj /CN=${name} -out ${name}.pem ${key}`.split(' ')
    execFileSync('openssl', [...args, ...more], { cwd: folder, stdio: 'pipe' })
  }
  make('ca', '-addext', 'keyUsage=keyCertSign')
  const names = `subjectAltName=DNS:${COMPANY_HOST},IP:127.0.0.1`
  make('site', '-CA', 'ca.pem', '-CAkey', 'ca.key', '-addext', names, '-addext', 'basicConstraints=CA:FALSE')
  return { key: readFileSync(join(folder, 'site.key')), cert: readFileSync(join(folder, 'site.pem')) }
}

/** A site with a certificate from a new CA, behind a proxy that wants a password and leads nowhere else. */
export async function startCompanyNetwork(site: RequestListener) {
  const folder = mkdtempSync(join(tmpdir(), 'botyard-ca-'))
  const plain = createServer(site)
  const secure = createTlsServer(makeCertificates(folder), site)
  const proxy = createServer()
  const servers = [plain, secure, proxy]
  await Promise.all(servers.map((server) => once(server.listen(0, '127.0.0.1'), 'listening')))
  const [plainPort, securePort, proxyPort] = servers.map((server) => server.address().port)

  /** The target of each request that the proxy let through. */
  const passed: string[] = []
  const tunnels = new Set()
  const refusalOf = ({ url, headers }) => {
    if (headers['proxy-authorization'] !== `Basic ${btoa(`worker:${PROXY_PASSWORD}`)}`) return 407
    if (!url.replace('http://', '').startsWith(COMPANY_HOST)) return 502
    passed.push(url)
  }
  proxy.on('request', (incoming, response) => {
    const refusal = refusalOf(incoming)
    if (refusal) return void response.writeHead(refusal).end()
    const { method, headers, url } = incoming
    const target = { host: '127.0.0.1', port: plainPort, path: new URL(url).pathname, method, headers }
    const onward = request(target, (answer) => answer.pipe(response.writeHead(answer.statusCode, answer.headers)))
    incoming.pipe(onward.on('error', () => response.destroy()))
  })
  proxy.on('connect', (incoming, client) => {
    tunnels.add(client.on('error', () => {}))
    const refusal = refusalOf(incoming)
    if (refusal) return void client.end(`HTTP/1.1 ${refusal} Refused\r\n\r\n`)
    const onward = connect(securePort, '127.0.0.1').on('error', () => client.destroy())
    client.write('HTTP/1.1 200 OK\r\n\r\n')
    client.pipe(onward).pipe(client)
  })

  return {
    caFile: join(folder, 'ca.pem'),
    proxyUrl: `http://worker:${PROXY_PASSWORD}@127.0.0.1:${proxyPort}`,
    directUrl: `https://127.0.0.1:${securePort}`,
    passed,
    close() {
      for (const tunnel of tunnels) tunnel.destroy()
      for (const server of servers) server.close().closeAllConnections()
      rmSync(folder, { recursive: true })
    },
  }
}
