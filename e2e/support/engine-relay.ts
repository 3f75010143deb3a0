import { once } from 'node:events'
import { connect, createServer, type Socket } from 'node:net'
import { createServer as createTlsServer } from 'node:tls'
import { onTestFinished } from 'vitest'
import { connectDocker } from '../../src-main/environments/docker/connect.ts'

/** The local engine at a port on the loopback, for as long as the test lasts. */
export async function relay(tls?: object) {
  const path = (await connectDocker()).host.replace(/^\w+:\/\//, '')
  const clients = new Set<Socket>()
  function forward(client: Socket) {
    const engine = connect({ path, allowHalfOpen: true })
    clients.add(client)
    client.pipe(engine).pipe(client)
    client.on('error', () => {}).on('close', () => engine.destroy())
    engine.on('error', () => client.destroy())
  }
  const options = { allowHalfOpen: true, noDelay: true, ...tls }
  const server = (tls ? createTlsServer(options, forward) : createServer(options, forward)).listen(0, '127.0.0.1')
  const cut = () => clients.forEach((client) => client.destroy())
  onTestFinished(() => void server.close(cut))
  await once(server, 'listening')
  return { host: `tcp://127.0.0.1:${server.address().port}`, cut }
}
