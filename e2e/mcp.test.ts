import { appendFileSync } from 'node:fs'
import { join } from 'node:path'
import { stringify } from 'smol-toml'
import { expect, test } from 'vitest'
import { callOf, observationsOf, replies } from './support/calls.ts'
import { cliWith } from './support/cli.ts'
import { everything, small } from './support/mcp.ts'

test('a run uses the servers that its bot names, and goes on without those that it cannot have', async () => {
  const script = replies(
    callOf('mcp_everything__get-sum', { a: 2, b: 3 }),
    callOf('mcp_everything__get-env', {}),
    callOf('mcp_everything__get-tiny-image', {}),
  )
  const files = { 'agents/adder.md': '---\nmcp_servers: [every*, broken, typo]\n---\nAdd.' }
  const { botyard, server, home } = await cliWith(script, { files, sandbox: 'kind = "builtin"' })
  const servers = [
    everything({ env: { API_KEY: 'not-for-the-model' } }),
    small('broken', { BROKEN: '1' }),
    small('other'),
  ]
  appendFileSync(join(home, 'config.toml'), stringify({ tools: { mcp: { servers } } }))

  const { status, stderr } = await botyard('run', 'Add', '--bot', 'adder')
  expect(status).toBe(0)
  expect(observationsOf(server)).toEqual([
    'The sum of 2 and 3 is 5.',
    expect.stringContaining('"API_KEY": "[secret]"'),
    expect.stringContaining('An image of 20 × 20 pixels'),
  ])
  expect(server.requests.at(-1).messages.at(-1).pictures).toHaveLength(1)
  expect(server.requests[0].tools.filter((name) => /^mcp_(?!everything__)/.test(name))).toEqual([])
  expect(stderr).toContain('names the MCP server "typo"')
  expect(stderr).toContain('No database is configured')
  expect(stderr).not.toContain('not-for-the-model')

  const [listed, working, broken, unknown] = await Promise.all([
    botyard('mcp', 'list', '--json'),
    ...['other', 'broken', 'othr'].map((name) => botyard('mcp', 'test', name)),
  ])
  expect(listed.json().map(({ name }) => name)).toEqual(['everything', 'broken', 'other'])
  expect(working).toMatchObject({ status: 0, stdout: expect.stringContaining('mcp_other__pid') })
  expect(broken).toMatchObject({ status: 1, stderr: expect.stringContaining('No database is configured') })
  expect(unknown).toMatchObject({ status: 2, stderr: expect.stringContaining('Did you mean "other"?') })
})
