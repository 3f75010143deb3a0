import { existsSync } from 'node:fs'
import { cp, mkdir, readdir, readFile, writeFile } from 'node:fs/promises'
import { dirname, join } from 'node:path'
import { text } from 'node:stream/consumers'
import { once } from 'node:events'
import { pathToFileURL } from 'node:url'
import spawn from 'cross-spawn'
import { root } from '../../scripts/setup/shell.js'
import { startModelServer } from '../support/model-server.ts'
import { variablesFor } from '../support/test-workspace.ts'
import { expect, test } from '../support/window.ts'

const NOT_INSTALLED =
  /^(electron|react|@radix-ui|monaco|@monaco|@xterm|@tanstack|lucide|zustand|remark|vite|playwright)/

const PROGRAM = `
import { extractFormFields, ReadingBot, type BotResult, type Field } from 'botyard'

const fields: Field[] = (await extractFormFields('forms/supplier-tidewater.pdf')).fields
const answer: BotResult = await new ReadingBot({ folderToMount: 'forms' }).run('What is here?')
// @ts-expect-error The options have real types.
export const misspelt = () => new ReadingBot({ folderToMont: 'forms' })
console.log(JSON.stringify({ fields, result: answer.result }))
`
const compilerOptions = { strict: true, skipLibCheck: false, module: 'nodenext', target: 'es2022', types: ['node'] }

/** Without the settings that `npm run` passes on from the clone. */
const userEnv = Object.fromEntries(
  Object.entries(process.env).filter(
    ([name]) => !/^(npm_(?!config_(registry|cache|cafile)$)|INIT_CWD|NODE_PATH)/.test(name),
  ),
)

async function run(cwd: string, [program, ...args]: string[], env = {}) {
  const child = spawn(program, args, { cwd, env: { ...userEnv, ...env } })
  const [stdout, stderr, [status]] = await Promise.all([text(child.stdout), text(child.stderr), once(child, 'close')])
  expect(status, `${program} ${args.join(' ')}\n${stdout}${stderr}`).toBe(0)
  return stdout
}

const SOURCES = {
  async "npm pack's file"(scratch: string) {
    const [{ filename }] = JSON.parse(await run(root, ['npm', 'pack', '--json', '--pack-destination', scratch]))
    return join(scratch, filename)
  },
  'a git URL': async () => `git+${pathToFileURL(join(root, '.git'))}`,
}

for (const [name, sourceIn] of Object.entries(SOURCES)) {
  test(`installed from ${name}, the command line and the typed library work`, async ({ workspace }) => {
    const project = join(dirname(workspace.home), 'project')
    await mkdir(project)
    await writeFile(join(project, 'package.json'), '{"type":"module"}')
    const install = ['npm', 'install', '--no-audit', '--no-fund', '--prefer-offline']
    await run(project, [...install, await sourceIn(dirname(project))])

    const { packages } = JSON.parse(await readFile(join(project, 'package-lock.json'), 'utf8'))
    const installed = Object.keys(packages).map((path) => path.split('node_modules/').at(-1))
    expect(installed).toContain('botyard')
    expect(installed.filter((name) => NOT_INSTALLED.test(name))).toEqual([])
    expect(existsSync(join(project, 'node_modules/botyard/out/renderer'))).toBe(false)
    for (const notices of ['THIRD-PARTY.md', 'out/main/LICENSES.md'])
      expect(existsSync(join(project, 'node_modules/botyard', notices)), notices).toBe(true)
    if (process.platform === 'linux') console.log(await run(project, ['du', '-sm', 'node_modules']))

    const model = await startModelServer(({ turn, lastObservation }) =>
      turn === 0 ? { command: 'ls' } : { text: lastObservation },
    )
    try {
      await workspace.configure({ llm: { provider: 'openai', model: 'scripted' }, sandbox: { kind: 'builtin' } })
      const env = { ...model.env, ...variablesFor(workspace.home) }
      const json = async (...command: string[]) => JSON.parse(await run(project, command, env))
      const botyard = join(project, 'node_modules', '.bin', 'botyard')
      await cp(join(root, 'resources', 'samples', 'forms'), join(project, 'forms'), { recursive: true })
      const listing = `${(await readdir(join(project, 'forms'))).sort().join('\n')}\n`
      const company = (value) => expect.objectContaining({ name: 'Company_name', value })

      const { fields } = await json(botyard, 'forms', 'extract', 'forms/supplier-northfield.jpg')
      expect(fields).toContainEqual(company('Northfield Supplies Ltd'))

      const lease = join(root, 'resources', 'samples', 'contracts', 'Copier lease.docx')
      expect(await run(project, [botyard, 'read', lease], env)).toMatch(/notice/i)

      const task = ['run', 'What is here?', '--bot', 'reading', '--folder', 'forms', '--json']
      const sandboxes = process.env.BOTYARD_TEST_SKIP_DOCKER === '1' ? ['builtin'] : ['builtin', 'docker']
      for (const sandbox of sandboxes) {
        expect(await json(botyard, ...task, '--sandbox', sandbox)).toMatchObject({ status: true, result: listing })
      }

      await run(project, [...install, '@types/node@20'])
      await writeFile(join(project, 'main.ts'), PROGRAM)
      await writeFile(join(project, 'tsconfig.json'), JSON.stringify({ compilerOptions }))
      await run(project, [process.execPath, join(root, 'node_modules', 'typescript', 'bin', 'tsc')])
      expect(await json(process.execPath, 'main.js')).toEqual({
        fields: expect.arrayContaining([company(expect.stringMatching(/^Tidewater/))]),
        result: listing,
      })
    } finally {
      await model.close()
    }
  })
}
