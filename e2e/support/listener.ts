import { once } from 'node:events'
import { createServer, type RequestListener } from 'node:http'
import { zipSync } from 'fflate'

/** An HTTP server on the loopback, which counts whoever connects. */
export async function startListener(answer: RequestListener = (_, response) => response.end('reached')) {
  const server = createServer(answer).listen(0, '127.0.0.1')
  await once(server, 'listening')
  const { port } = server.address()
  const listener = {
    ...{ port, host: `127.0.0.1:${port}`, url: `http://127.0.0.1:${port}`, connections: 0 },
    close: () => void server.close().closeAllConnections(),
  }
  server.on('connection', () => listener.connections++)
  return listener
}

export const WHEEL = 'tally-1.0-py3-none-any.whl'

/** An index for pip, with the one package `tally`. */
export const packageIndex: RequestListener = ({ url }, response) => {
  const files = {
    'tally.py': 'total = sum\n',
    'tally-1.0.dist-info/METADATA': 'Metadata-Version: 2.1\nName: tally\nVersion: 1.0\n',
    'tally-1.0.dist-info/WHEEL': 'Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any\n',
    'tally-1.0.dist-info/RECORD': '',
  }
  const wheel = zipSync(Object.fromEntries(Object.entries(files).map(([name, text]) => [name, Buffer.from(text)])))
  if (url.endsWith(WHEEL)) response.end(wheel)
  else response.setHeader('content-type', 'text/html').end(`<!DOCTYPE html><a href="/${WHEEL}">${WHEEL}</a>`)
}
