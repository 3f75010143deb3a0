// Wine has Windows' paths, modes and blindness to case. It is not Windows.
import { spawn } from 'node:child_process'
import { once } from 'node:events'
import { readFileSync } from 'node:fs'
import { dirname, join } from 'node:path'
import { expect, onTestFinished, test } from 'vitest'
import { root } from '../../scripts/setup/shell.js'
import { observationsOf } from '../support/calls.ts'
import { cliWith, commands } from '../support/cli.ts'
import { ensureBaseImage } from '../support/docker.ts'
import { relay } from '../support/engine-relay.ts'
import { sampleForm } from '../support/sample-form.ts'
import { contentOf, scratchFolder } from '../support/scratch.ts'

const WINDOWS_NODE = process.env.BOTYARD_TEST_WINDOWS_NODE
const onZ = (path: string) => `Z:${path.replaceAll('/', '\\')}`

/** They need sshd, Unix sockets, openssl or a POSIX shell on this computer. */
const NEED_LINUX = ['environments/{ssh,local,hosted}/*', 'environments/docker/connect.*', 'models/company-network.*']

/** Wine cannot write to a pipe of Linux's or describe its files, so Windows' Node opens the output files itself. */
const LAUNCHER = `const [logs, ...args] = process.argv.slice(1)
const files = ['out', 'err'].map((name) => fs.openSync(path.join(logs, name), 'w'))
process.exitCode = child_process.spawnSync(process.execPath, args, { stdio: ['ignore', ...files] }).status ?? 1`

async function node(args: string[], variables = {}) {
  const logs = scratchFolder()
  const env = {
    ...process.env,
    NODE_OPTIONS: `--require Z:${join(import.meta.dirname, 'wine-preload.cjs')}`,
    NODE_PATH: onZ(join(dirname(WINDOWS_NODE), '../node_modules')),
    BOTYARD_OCR_MODELS: onZ(process.env.BOTYARD_OCR_MODELS),
    NO_COLOR: '1',
    DOCKER_HOST: '',
    ...variables,
  }
  const child = spawn('wine', [WINDOWS_NODE, '-e', LAUNCHER, onZ(logs), ...args], { cwd: root, env, stdio: 'ignore' })
  onTestFinished(() => void child.kill())
  const [status] = await once(child, 'exit')
  const [stdout, stderr] = ['out', 'err'].map((name) => readFileSync(join(logs, name), 'utf8'))
  expect(status, `${stdout.slice(-3000)}\n${stderr.slice(-30_000)}`).toBe(0)
  return stdout
}

async function windowsCli(script = commands(), variables = {}) {
  const { server, home } = await cliWith(script)
  const env = { ...server.env, BOTYARD_HOME: onZ(home), ...variables }
  return { server, botyard: (...args: string[]) => node(['out/main/cli.js', ...args], env) }
}

test('a form and documents are read', async () => {
  const { botyard } = await windowsCli()
  expect(await botyard('forms', 'extract', onZ(sampleForm.image))).toContain('Cordless drill')
  for (const name of ['Copier lease.docx', 'IT support.pdf', 'Storage unit (scan).pdf'])
    expect(await botyard('read', onZ(join(root, 'resources/samples/contracts', name)))).toMatch(/notice/i)
})

const given = { 'readme.md': 'one\r\n', 'Über uns/deep/a.txt': 'a\n', 'old.txt': 'old\n' }
const wanted = { 'README.md': 'one\r\n', 'Über uns/deep/a.txt': 'b\n', 'new/list.txt': 'b\n' }
const TIDY = `mv readme.md README.md && rm old.txt && echo b > Über*/deep/a.txt && mkdir new && cat Über*/*/* > new/list.txt && id -u`

test.each(['builtin', 'docker'])('a run in %s is reviewed, applied and undone', async (sandbox) => {
  const isDocker = sandbox === 'docker'
  if (isDocker) await ensureBaseImage()
  const script = commands(isDocker ? TIDY : TIDY.replace('id -u', 'python3 -c "print(1000)"'))
  const { botyard, server } = await windowsCli(script, isDocker && { DOCKER_HOST: (await relay()).host })
  const folder = scratchFolder(given)
  const flags = ['--bot', 'writing', '--folder', onZ(folder), '--access', 'review', '--sandbox', sandbox, '--json']
  const { runId } = JSON.parse(await botyard('run', 'Tidy', ...flags))
  // In Docker, that is who entered the folders that were packed with Windows' modes.
  expect(observationsOf(server)).toEqual(['1000\n'])
  expect(JSON.parse(await botyard('runs', 'changes', runId, '--json'))).toHaveLength(5)
  expect(contentOf(folder)).toEqual(given)
  await botyard('runs', 'apply', runId)
  expect(contentOf(folder)).toEqual(wanted)
  await botyard('runs', 'undo', runId)
  expect(contentOf(folder)).toEqual(given)
})

test('the unit tests pass', { timeout: 1_800_000 }, async () => {
  const left = NEED_LINUX.flatMap((pattern) => ['--exclude', `src-main/${pattern}`])
  const vitest = ['node_modules/vitest/vitest.mjs', 'run', '--pool=threads', ...left, 'src-main/', 'src-renderer/']
  const output = await node(vitest, { BOTYARD_TEST_SKIP_DOCKER: '1' })
  const [summary] = /Tests +\d+ passed.*/.exec(output)
  console.log(`Under Wine: ${summary}`)
})
