// Root passes every permission check, and Chromium runs without its sandbox for it.
import { execFileSync, spawn, spawnSync } from 'node:child_process'
import { once } from 'node:events'
import { chmodSync, chownSync, cpSync, mkdtempSync, readFileSync, rmSync, statSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { dirname, join, relative } from 'node:path'
import { afterAll, beforeAll, expect, onTestFinished, test, vi } from 'vitest'
import { root } from '../../scripts/setup/shell.js'
import { cliWith, commands } from '../support/cli.ts'
import { ensureDisplay } from '../support/display.ts'
import { ensureBaseImage } from '../support/docker.ts'
import { contentOf, scratchFolder } from '../support/scratch.ts'

const USER = 1234
const place = mkdtempSync(join(tmpdir(), 'botyard-user-'))
const [project, electron, models, home] = ['project', 'electron', 'models', 'home'].map((name) => join(place, name))
const giveAway = (...paths: string[]) => execFileSync('chown', ['-R', `${USER}:${USER}`, ...paths])

beforeAll(async () => {
  // The clone and root's caches may be closed to others.
  cpSync(dirname(process.env.BOTYARD_TEST_ELECTRON), electron, { recursive: true })
  cpSync(process.env.BOTYARD_OCR_MODELS, models, { recursive: true })
  const isOwn = (path: string) => !/^(node_modules|\.git|\.cache|test-results|out.packages)$/.test(relative(root, path))
  cpSync(root, project, { recursive: true, filter: isOwn })
  execFileSync('mkdir', [home])
  giveAway(place)
  execFileSync('sh', ['-c', 'cp -al "$0" "$1" || cp -a "$0" "$1"', join(root, 'node_modules'), project])
  await ensureBaseImage()
  return ensureDisplay()
})
afterAll(() => rmSync(place, { recursive: true, force: true }))

function asUser(command: string[], variables = {}) {
  const group = statSync(process.env.DOCKER_HOST.replace('unix://', '')).gid
  const own = { HOME: home, XDG_CACHE_HOME: '', ELECTRON_OVERRIDE_DIST_PATH: electron, BOTYARD_OCR_MODELS: models }
  const inherited = Object.entries(process.env).filter(([name]) => !/^(npm_|VITEST|BOTYARD_TEST_ELECTRON)/i.test(name))
  const identity = [`--reuid=${USER}`, `--regid=${USER}`, `--groups=${group}`]
  const env = { ...Object.fromEntries(inherited), ...own, ...variables }
  const child = spawn('setpriv', [...identity, ...command], { cwd: project, env, detached: true })
  let output = ''
  for (const stream of [child.stdout, child.stderr]) stream.on('data', (text) => (output += text))
  const done = once(child, 'close').then(([status]) => ({ status, output }))
  const stop = () => (child.exitCode ?? child.signalCode) === null && process.kill(-child.pid, 'SIGTERM')
  const end = async () => void (stop(), await done)
  onTestFinished(end)
  return { done, end, output: () => output }
}

test('npm start opens the window in Chromium’s sandbox, or says how to allow that', async () => {
  // As on Ubuntu 24.04, where this program is refused.
  const bin = scratchFolder({ unshare: '#!/bin/sh\nexit 1\n' })
  chmodSync(join(bin, 'unshare'), 0o755)
  const restricted = { PATH: `${bin}:${process.env.PATH}`, BOTYARD_HOME: join(home, 'workspace') }
  const { status, output } = await asUser(['npm', 'start'], restricted).done
  const helper = join(electron, 'chrome-sandbox')
  expect([status, output]).toEqual([1, expect.stringContaining(`sudo chmod 4755 '${helper}'`)])

  for (const variables of [{ BOTYARD_HOME: join(home, 'first') }, restricted]) {
    const app = asUser(['npm', 'start'], variables)
    const renderer = await vi.waitFor(() => {
      // A renderer in its sandbox cannot change its title, but it has this thread.
      const found = spawnSync('pgrep', ['-w', '-u', String(USER), '-x', 'Compositor'], { encoding: 'utf8' }).stdout
      expect(found, app.output()).toMatch(/\d/)
      const state = readFileSync(`/proc/${parseInt(found)}/status`, 'utf8')
      expect(state, app.output()).toMatch(/^Seccomp:\s+2$/m)
      return state
    }, 30_000)
    expect(renderer).toMatch(/^NSpid:\s+\d+\s+\d+/m)
    await app.end()
    // The remedy, for the second round.
    chownSync(helper, 0, 0)
    chmodSync(helper, 0o4755)
  }
})

test.each(['review', 'auto-apply', 'read-write'])(
  'a run in Docker under %s leaves files that are the user’s',
  async (access) => {
    const { server, home: workspace } = await cliWith(commands('mkdir d/e && cat d/a > d/e/b && rm d/a'))
    const folder = scratchFolder({ 'd/a': 'text' })
    giveAway(folder, workspace)
    const botyard = async (...args: string[]) => {
      const { status, output } = await asUser(['npm', 'start', '--', ...args], {
        ...server.env,
        BOTYARD_HOME: workspace,
      }).done
      expect(status, output).toBe(0)
      return output
    }
    const output = await botyard(
      'run',
      'Go',
      '--bot',
      'writing',
      '--folder',
      folder,
      '--access',
      access,
      '--sandbox',
      'docker',
      '--json',
    )
    if (access === 'review') await botyard('runs', 'apply', /"runId": ?"(.*?)"/.exec(output)[1])
    expect(contentOf(folder)).toEqual({ 'd/e/b': 'text' })
    expect(statSync(join(folder, 'd/e/b')).uid).toBe(USER)
  },
)

test('the walkthrough passes in the window', async () => {
  const { status, output } = await asUser(['npx', 'playwright', 'test', '--project=walkthrough']).done
  expect(status, output.slice(-5000)).toBe(0)
  expect(output).toMatch(/\d+ passed/)
})
