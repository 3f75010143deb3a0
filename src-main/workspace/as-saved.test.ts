import { describe, expect, test } from 'vitest'
import { scratchFolder } from '../../e2e/support/scratch.ts'
import { readSkill } from './skills.ts'
import { Workspace } from './workspace.ts'

const aliasBomb = [...'abcdefgh']
  .map((key, index, keys) => `${key}: &${key} [${Array(9).fill(index ? `*${keys[index - 1]}` : 1)}]`)
  .join('\n')

/** `slip` adds lines after the first setting. */
const slip = (lines: string) => (text: string) => text.replace(/^(name|provider).*\n/m, `$&${lines}\n`)
const fenced = (text: string) => `\`\`\`\n${text}\`\`\`\n`

const inAnyFile = [
  ['Latin-1', (text) => Buffer.from(text, 'latin1'), /not UTF-8/],
  ['UTF-16', (text) => Buffer.from(`\uFEFF${text}`, 'utf16le'), /not UTF-8/],
  ['a pasted code fence', fenced, /:1: .*lines of ```/],
  ['more than 1 MB', (text) => `${text}#${'x'.repeat(2 ** 20)}`, /larger than 1 MB/],
]
const inYaml = [
  ...inAnyFile,
  ['tabs for indenting', slip('env_variables:\n\t- A'), /Tabs are not allowed.*Indent with spaces/],
  ['an unquoted colon', slip('mode: Use when: asked'), /A colon followed by a space/],
  ['an alias bomb', slip(aliasBomb), /An alias .* cannot be expanded: Excessive alias count/],
  ['a no-break space', slip('mode:\u00A0agent'), /no-break space/],
]
const inFrontMatter = [...inYaml, ['a doubled ---', (text) => `---\n${text}`, /"---" twice/]]

const kinds = [
  {
    path: 'tools/t.yaml',
    text: 'name: Café\nusage_instructions_to_llm: Déjà vu\nsetup_commands:\n  - |\n    cat \\\n      <<END\n    END\n',
    read: async (workspace) => (await workspace.toolCatalog.find('t')).definition,
    holds: {
      name: 'Café',
      usage_instructions_to_llm: 'Déjà vu',
      setup_commands: [expect.stringMatching(/^cat \\\n {2}<<END[ \t]*\nEND\n$/)],
    },
    faults: [
      ...inYaml,
      ['an unquoted colon in a command', slip('install_commands:\n  - echo note: done'), /:3: .*A colon followed/],
    ],
  },
  {
    path: 'agents/b.md',
    text: '---\nname: Café\naccess: read-only\ntools:\n  - cscope\n---\n\nDéjà vu\n',
    read: (workspace) => workspace.botCatalog.find('b'),
    holds: { settings: { name: 'Café', access: 'read-only', tools: ['cscope'] }, prompt: 'Déjà vu', warnings: [] },
    faults: inFrontMatter,
  },
  {
    path: 'skills/s/SKILL.md',
    text: '---\nname: Café\ndescription: Écrit\n---\n\nDéjà vu\n',
    read: (workspace) => readSkill(workspace.besideConfig('skills/s/SKILL.md')),
    holds: { name: 'Café', description: 'Écrit', body: 'Déjà vu' },
    // A skill is read as other products read it: see skills.test.ts.
    faults: inFrontMatter.filter(([fault]) => fault !== 'an unquoted colon'),
  },
  {
    path: 'config.toml',
    text: '# Réglages\n[llm]\nprovider = "ollama"\n\tsystem_prompt = "Déjà vu"\n',
    read: (workspace) => workspace.loadConfig(),
    holds: { config: { llm: { provider: 'ollama', system_prompt: 'Déjà vu' } }, warnings: [] },
    faults: [
      ...inAnyFile,
      ['an unquoted colon', slip('model = qwen3:8b'), /:4: .*Text goes in quotes/],
      ['curly quotes', slip('model = “qwen3”'), /:4: .*curly quotes/],
      ['a no-break space', slip('model\u00A0= "qwen3"'), /:4: .*no-break space/],
    ],
  },
]

describe.each(kinds)('$path', ({ path, text, read, holds, faults }) => {
  const open = (saved) => read(new Workspace(scratchFolder({ [path]: saved })))

  test.each([
    ['accents', text],
    ['CRLF', text.replaceAll('\n', '\r\n')],
    ['a byte-order mark', `\uFEFF${text}`],
    ['trailing spaces', text.replaceAll('\n', '  \n')],
    ['all of these', `\uFEFF${text.replaceAll('\n', ' \t\r\n')}`],
  ])('is the same with %s', async (_, saved) => {
    expect(await open(saved)).toMatchObject(holds)
  })

  test.each(faults)('with %s is refused, and the cause named', async (_, spoil, cause) => {
    const { message, hint } = await open(spoil(text)).catch((error) => error)
    expect(`${message} ${hint}`).toMatch(cause)
  })
})
