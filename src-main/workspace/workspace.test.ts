import { describe, expect, test, vi } from 'vitest'
import { scratchFolder } from '../../e2e/support/scratch.ts'
import { Workspace } from './workspace.ts'

const workspaceWith = (files) => new Workspace(scratchFolder(files))
const refusal = (attempt: Promise<unknown>) =>
  attempt.then(
    () => 'accepted',
    ({ message, hint }) => `${message} ${hint}`,
  )

describe('a tool', () => {
  const read = async (text) => (await workspaceWith({ 'tools/t.yaml': text }).toolCatalog.find('t')).definition
  const head = 'name: t\nusage_instructions_to_llm: |\n  Déjà\n  vu\n'
  const whole = `${head}tool_type: internal
description: All keys
parameters: { file: { type: string } }
install_commands:
  - |
    one \\
      two
verify_commands: [true]
env_variables: [TOKEN]
files_to_copy:
  - { src: a.sh, dest: bin/a, permissions: 5 }
setup_commands:
uninstall_commands: [1.10]
`

  test('takes every key, and keeps a command as it was typed', async () => {
    expect(await read(whole)).toEqual({
      name: 't',
      tool_type: 'internal',
      description: 'All keys',
      parameters: { file: { type: 'string' } },
      usage_instructions_to_llm: 'Déjà\nvu\n',
      install_commands: ['one \\\n  two\n'],
      verify_commands: ['true'],
      env_variables: ['TOKEN'],
      files_to_copy: [{ src: 'a.sh', dest: 'bin/a', permissions: 5 }],
      setup_commands: [],
      uninstall_commands: ['1.10'],
    })
  })

  test.each([
    [`${head}instal_commands: []`, /t\.yaml:5: "instal_commands" is not a known key.*"install_commands"/],
    [`${head}files_to_copy:\n  - src: a\n    dst: b`, /:7: "files_to_copy\[0\]\.dst".*"dest"/],
    [`${head}files_to_copy:\n  - { src: a, dest: b, permissions: 755 }`, /:6: .*permissions.*one digit/],
    [`${head}tool_type: internl`, /:5: "tool_type".*"internal"/],
    [`${head}install_commands: make`, /:5: "install_commands" must be a list/],
    ['name: t', /"usage_instructions_to_llm" is missing/],
  ])('names the fault in case %#', async (text, message) => {
    expect(await refusal(read(text))).toMatch(message)
  })
})

describe('a bot', () => {
  const text = '---\nname: Café\naccess: read-only\ncolour: red\nfolder:\n---\n\nOne.\n\n---\nTwo.\n'

  test('has settings and a prompt, and an unknown key only warns', async () => {
    const { settings, prompt, warnings } = await workspaceWith({ 'agents/b.md': text }).botCatalog.find('b')
    expect({ settings, prompt }).toEqual({
      settings: { name: 'Café', access: 'read-only' },
      prompt: 'One.\n\n---\nTwo.',
    })
    expect(warnings).toEqual([expect.stringContaining('"colour"')])
  })

  test('that is broken is reported by line, hides no other, and does not give way to a built-in one', async () => {
    const workspace = workspaceWith({
      'agents/writing.md': '---\nname: W\naccess: readonly\n---\n',
      'agents/plain.md': 'Hi',
    })
    expect(await refusal(workspace.botCatalog.find('writing'))).toMatch(/writing\.md:3: "access".*"read-only"/)
    expect((await workspace.bots()).items.map(({ id }) => id)).toEqual(expect.arrayContaining(['plain', 'reading']))
  })
})

describe('the config', () => {
  const load = (text) => workspaceWith({ 'config.toml': text }).loadConfig()

  test('expands variables, and names what it ignores in one warning', async () => {
    vi.stubEnv('SOME_KEY', 'value')
    const { config, warnings } = await load('[llm]\napi_key = "${SOME_KEY} $${kept}"\nfoo = 1\n[bar]\nx = 1\n')
    expect(config.llm).toMatchObject({ api_key: 'value ${kept}', max_tool_iterations: 100 })
    expect(warnings).toEqual([expect.stringContaining('"llm.foo", "bar"')])
  })

  test.each([
    ['[llm]\n\napi_key = "${NOT_SET_ANYWHERE}"', /:3: "llm.api_key" uses NOT_SET_ANYWHERE/],
    ['[runtime]\nagent_timeout_seconds = "long"', /:2: "runtime.agent_timeout_seconds" must be a number/],
  ])('names the line of %j', async (text, message) => {
    expect(await refusal(load(text))).toMatch(message)
  })
})
