// A server that speaks only the protocol of 2026-07-28.
import { McpServer } from '@modelcontextprotocol/server'
import { serveStdio } from '@modelcontextprotocol/server/stdio'

function create() {
  const server = new McpServer({ name: 'newest', version: '1' })
  server.registerTool('greet', { description: 'Greets' }, () => ({ content: [{ type: 'text', text: 'Hello' }] }))
  return server
}

serveStdio(create, { legacy: 'reject' })
