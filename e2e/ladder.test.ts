import { appendFileSync, readFileSync } from 'node:fs'
import { delimiter, join } from 'node:path'
import { expect, test } from 'vitest'
import { root } from '../scripts/setup/shell.js'
import { cliWith } from './support/cli.ts'
import { delegate, observationsOf, repliesTo } from './support/replies.ts'
import { scratchFolder } from './support/scratch.ts'

const sections = readFileSync(join(root, 'docs/guides/extend.md'), 'utf8').split(/^## /m)
const calling = (name: string, input: object) => ({ calls: [{ name, arguments: input }] })
const done = { text: 'Done.' }

/** Sends "Go" to a workspace that holds the files of one level of the page. */
async function tryLevel(level: number, replies) {
  const blocks = sections.find((text) => text.startsWith(`${level}.`)).matchAll(/^```\w+ title="(.*?)"\n(.*?)^```/gms)
  const { 'config.toml': config = '', ...files } = Object.fromEntries([...blocks].map(([, path, text]) => [path, text]))
  const env = { HOME: scratchFolder(), PATH: [join(root, 'node_modules/.bin'), process.env.PATH].join(delimiter) }
  const { home, server, start } = await cliWith(repliesTo(replies), { files, env, sandbox: 'kind = "builtin"' })
  appendFileSync(join(home, 'config.toml'), config)
  const { child, done } = start('console', '--once', 'Go')
  child.stdin.end()
  expect(await done).toMatchObject({ status: 0, stdout: 'Done.\n', stderr: expect.not.stringContaining('Warning') })
  return { requests: server.requests, wire: server.wire, told: observationsOf(server, 'Go') }
}

test('config: a tool is switched off, and with no one to ask, a call is denied', async () => {
  const { requests, told } = await tryLevel(0, { Go: [{ command: 'echo ran' }, done] })
  expect(requests[0].tools).toContain('edit_file')
  expect(requests[0].tools).not.toContain('view_image')
  expect(told).toEqual([expect.stringContaining('did not allow')])
})

test('content: a policy is told, a skill is loaded on demand, and a specialist has its own provider and tools', async () => {
  const Go = [
    calling('activate_skill', { name: 'invoices' }),
    { command: 'cat /tmp/skills/invoices/template.txt' },
    delegate('Check', { bot: 'proofreader' }),
    done,
  ]
  const { requests, wire, told } = await tryLevel(1, { Go, Check: [done] })
  expect(requests[0].system).toMatch(/assistant.*year-month-day.*proofreader: Checks.*invoices: Use when/s)
  expect(requests[0].system).not.toContain('Fill in')
  expect(told.slice(0, 2)).toEqual([expect.stringMatching(/^Fill in/), 'Invoice NUMBER, due DATE\n'])
  expect([wire[3].url, wire[3].body.model]).toEqual(['/v1/messages', 'claude-haiku-4-5'])
  expect(requests[3].tools).not.toContain('shell')
})

test('MCP: a tool of a real server answers', async () => {
  const { requests, told } = await tryLevel(2, { Go: [calling('mcp_demo__echo', { message: 'hello' }), done] })
  expect(requests[0].tools.filter((name) => name.startsWith('mcp_'))).toEqual(['mcp_demo__echo'])
  expect(told).toEqual([expect.stringContaining('hello')])
})

test('extension: its tool counts words, and bad arguments never reach it', async () => {
  const Go = [calling('word_count', { text: 'one two three' }), calling('word_count', { text: true }), done]
  const { told } = await tryLevel(3, { Go })
  expect([JSON.parse(told[0]), told[1]]).toEqual([{ words: 3 }, expect.stringMatching(/^invalid_tool_arguments/)])
})
