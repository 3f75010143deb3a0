import { once } from 'node:events'
import { connect, createServer } from 'node:net'
import { expect, onTestFinished, test, vi } from 'vitest'
import { NO_PROXIES } from '../../e2e/support/company-network.ts'
import { startListener } from '../../e2e/support/listener.ts'
import { HostPolicy } from './host-policy.ts'
import { HostProxy } from './host-proxy.ts'

/** `send` writes these bytes to the proxy, and gives all of its answer. */
async function proxyWith(rules) {
  for (const [name, value] of Object.entries(NO_PROXIES)) vi.stubEnv(name, value)
  const traffic = { contacted: vi.fn(), refused: vi.fn() }
  const proxy = await HostProxy.open(new HostPolicy({ web: false, hosts: [], ...rules }), traffic)
  const door = createServer((socket) => proxy.accept(socket, async () => undefined)).listen(0, '127.0.0.1')
  await once(door, 'listening')
  onTestFinished(() => (proxy.close(), void door.close()))
  async function send(bytes: string) {
    const socket = connect(door.address().port, '127.0.0.1')
    socket.write(bytes)
    return (await socket.toArray()).join('')
  }
  return { send, traffic }
}

async function listener() {
  const started = await startListener()
  onTestFinished(started.close)
  return started
}

const get = (target: string, host: string) => `GET ${target} HTTP/1.1\r\nHost: ${host}\r\nConnection: close\r\n\r\n`
const tunnel = (target: string) => `CONNECT ${target} HTTP/1.1\r\n\r\n${get('/', 'a.test')}`

test('a name goes to the address that was judged, whatever it resolves to afterwards', async () => {
  const { port, host } = await listener()
  const resolve = vi
    .fn()
    .mockResolvedValueOnce(['127.0.0.1'])
    .mockResolvedValueOnce(['127.0.0.1'])
    .mockResolvedValue(['127.0.0.2'])
  const { send, traffic } = await proxyWith({ hosts: ['a.test', host], resolve })
  expect(await send(get(`http://a.test:${port}/`, `a.test:${port}`))).toMatch(/200 OK.*reached/s)
  expect(await send(tunnel(`a.test:${port}`))).toMatch(/Connection Established.*reached/s)
  expect(resolve).toHaveBeenCalledTimes(2)
  expect(await send(tunnel(`a.test:${port}`))).toMatch(/403.*127\.0\.0\.2:\d+ is a loopback address/s)
  expect(traffic.contacted).toHaveBeenCalledWith(
    `a.test:${port}`,
    expect.any(Number),
    expect.toSatisfy((n) => n > 50),
  )
})

test('no spelling of a target gets past the list', async () => {
  const [open, closed] = [await listener(), await listener()]
  const { send } = await proxyWith({ web: true, hosts: [open.host], resolve: async () => ['127.0.0.1'] })
  const hosts = ['127.0.0.1', '127.1', '0x7f000001', '2130706433', '0.0.0.0', '[::ffff:127.0.0.1]', 'a.test', 'A.TEST.']
  const targets = [...hosts, `${open.host}@127.0.0.1`].map((host) => `${host}:${closed.port}`)
  for (const target of [...targets, `${closed.host}#@${open.host}`]) {
    expect(await send(tunnel(target)), target).toMatch(/^HTTP\/1.1 40[03]/)
    expect(await send(get(`http://${target}/`, open.host)), target).toMatch(/^HTTP\/1.1 40[03]/)
  }
  expect(await send(get(`${open.url}/`, 'other.test'))).toContain('names another host')
  const first = `GET ${open.url}/ HTTP/1.1\r\nHost: ${open.host}\r\n\r\n`
  expect(await send(first + get(`${closed.url}/`, closed.host))).toContain('403')
  expect(closed.connections).toBe(0)
})
