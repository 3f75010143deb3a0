import { symlinkSync } from 'node:fs'
import { join } from 'node:path'
import { stringify } from 'smol-toml'
import { expect, onTestFinished, test } from 'vitest'
import { lacksUnixFiles } from '../../e2e/support/disk.ts'
import { scratchFolder } from '../../e2e/support/scratch.ts'
import { mcpConfigSchema } from '../contract/config.ts'
import { requestFrom } from '../contract/run-request.ts'
import { openEngine } from '../engine.ts'
import { Workspace } from '../workspace/workspace.ts'
import { refuseWritableServers } from './servers.ts'

test.skipIf(lacksUnixFiles)("a folder that holds a server's program or script is only for reading", () => {
  const folder = scratchFolder({ 'server.js': '' })
  const workspace = new Workspace(scratchFolder({ 'own.js': '' }))
  const script = join(folder, 'server.js')
  symlinkSync(script, join(workspace.home, 'link.js'))
  const check =
    (keys: object, access = 'read-write') =>
    () => {
      const mcp = mcpConfigSchema.parse({ servers: [{ name: 's', command: 'node', ...keys }] })
      refuseWritableServers({ folder, access }, mcp, workspace)
    }
  for (const keys of [
    { command: script },
    { args: [script] },
    { args: [`--import=${script}`] },
    { args: ['server.js'], cwd: folder },
    { args: ['link.js'] },
  ]) {
    expect(check(keys)).toThrow('the MCP server "s"')
    expect(check(keys, 'review')).toThrow('the MCP server "s"')
    expect(check(keys, 'read-only')).not.toThrow()
    expect(check({ ...keys, enabled: false })).not.toThrow()
  }
  expect(check({ args: ['-y', 'own.js', folder, join(folder, 'missing')] })).not.toThrow()
})

test('such a run does not start', async () => {
  const folder = scratchFolder({ 'server.js': '' })
  const servers = [{ name: 's', command: 'node', args: [join(folder, 'server.js')] }]
  const config = stringify({ sandbox: { kind: 'builtin' }, tools: { mcp: { servers } } })
  const engine = openEngine(scratchFolder({ 'config.toml': config }))
  onTestFinished(() => engine.close())
  await expect(
    engine.runs.start(requestFrom({ task: 'Edit it', systemPrompt: 'Edit.', folder, access: 'read-write' })),
  ).rejects.toMatchObject({
    code: 'mcp-in-folder',
    hint: expect.stringContaining('read-only'),
  })
})
