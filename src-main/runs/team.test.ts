import { expect, test } from 'vitest'
import { scratchFolder } from '../../e2e/support/scratch.ts'
import { Workspace } from '../workspace/workspace.ts'
import { mayUse, planRun } from './plan.ts'
import { within } from './team.ts'

async function childOf(parent: string, own: string) {
  const files = { 'agents/parent.md': `---\n${parent}\n---\n`, 'agents/own.md': `---\n${own}\n---\n` }
  const workspace = new Workspace(scratchFolder(files))
  const [above, below] = await Promise.all(['parent', 'own'].map((bot) => planRun(workspace, { bot, task: 'Go' })))
  return within(above, below)
}

test.each([
  ['[]', '["*"]', []],
  ['["*"]', '[mail]', ['mail']],
  ['[mail, docs]', '["m*", files]', ['mail']],
  ['["a?"]', '["a*"]', ['a?']],
])('with the servers %s above it and %s of its own, a child has %j', async (parent, own, expected) => {
  const child = await childOf(`mcp_servers: ${parent}`, `mcp_servers: ${own}`)
  expect(child.settings.mcp_servers).toEqual(expected)
})

test('a child lacks what its parent is denied, and asks when its parent does', async () => {
  const parent = 'tools_allow: [delegate]\ntools_deny: [bash]\nask_before_commands: true\nnetwork: bridge'
  const child = await childOf(parent, 'network: host')
  expect(['shell', 'edit_file'].map((tool) => mayUse(child, tool))).toEqual([false, true])
  expect(child.settings).toMatchObject({ ask_before_commands: true, network: 'bridge' })
})

test.each([
  ['allow_hosts: [a.test, b.test]', 'allow_hosts: [b.test, c.test]', 'listed', ['b.test']],
  ['allow_hosts: [a.test]', 'network: web', 'listed', ['a.test']],
  ['network: web', 'allow_hosts: [a.test, "127.0.0.1:80"]', 'listed', ['a.test']],
  ['network: none', 'allow_hosts: [a.test]', 'none', []],
])('under "%s", a child with "%s" reaches only what both may', async (parent, own, network, allow_hosts) => {
  expect((await childOf(parent, own)).settings).toMatchObject({ network, allow_hosts, ask_for_hosts: false })
})
