import { randomUUID } from 'node:crypto'
import { existsSync, mkdtempSync, readdirSync, readFileSync, rmSync, utimesSync } from 'node:fs'
import { join } from 'node:path'
import { describe, expect, onTestFinished, test, vi } from 'vitest'
import { listCachedImages, pruneCachedImages } from '../../src-main/environments/docker/cached-images.ts'
import { cliWith } from '../support/cli.ts'
import { dockerClient, leftovers } from '../support/docker.ts'
import { environmentContract } from '../support/environment-contract.ts'
import { collect, openDocker, started } from '../support/environments.ts'
import { scratchFolder, writeFiles } from '../support/scratch.ts'

const DAY_MS = 86_400_000

describe('Podman', () => environmentContract({ open: openDocker, copiesOddPaths: true }))

describe('Podman, copying the folder', () => {
  const open = (spec, workspace) => openDocker({ ...spec, overlay: false }, workspace)
  environmentContract({ open, foldersOnly: true })
})

test('doctor names Podman', async () => {
  const { botyard } = await cliWith()
  expect((await botyard('doctor')).stdout).toMatch(/^✓ Podman: \d.* at unix:/m)
})

test.each(['read-only', 'review', 'read-write'])(
  '%s mounts the folder, unless its name has a comma',
  async (access) => {
    const mounted = await started(openDocker, { folder: scratchFolder({ a: 'text' }, `C: Über 'a=b' $x`), access })
    expect([await mounted.outputOf('cat a'), mounted.notices]).toEqual(['text', []])
    const copied = await started(openDocker, { folder: scratchFolder({ a: 'text' }, 'scans,ro'), access })
    expect([await copied.outputOf('cat a'), copied.notices]).toEqual(['text', [expect.stringContaining('comma')]])
  },
)

test('the overlay is laid every time, in whichever order Podman mounts its volumes', async () => {
  const folder = scratchFolder({ a: 'text' })
  for (let count = 0; count < 24; count++) {
    const { notices, environment } = await started(openDocker, { folder, access: 'review' })
    expect(notices).toEqual([])
    await environment.stop()
  }
})

test('the limits hold, and there is no network', async () => {
  const limits = { memoryMb: 64, cpus: 0.5, processes: 32 }
  const { run, outputOf, notices } = await started(openDocker, { limits })
  expect(notices).toEqual([])
  const settings = 'cd /sys/fs/cgroup; cat pids.max cpu.max pids/pids.max cpu/cpu.cfs_quota_us 2>&-'
  expect(await outputOf(settings)).toMatch(/^32\n50000\b/)
  expect(await run('head -c 200M /dev/zero | tail -c 200M >/dev/null')).toMatchObject({ exitCode: 137 })
  expect(await outputOf('ls /sys/class/net; getent hosts localhost')).toMatch(/^lo\n.*localhost/)
})

test('a terminal starts where the shell stands, and has its size', async () => {
  const { run, environment } = await started(openDocker)
  await run('cd /tmp; export MINE=kept')
  const terminal = await environment.openTerminal({ columns: 91, rows: 17 }, new AbortController().signal)
  let screen = ''
  terminal.output.on('data', (text) => (screen += text))
  terminal.write('echo "$PWD $MINE $(stty size)"; exit\r')
  await vi.waitFor(() => expect(screen).toContain('/tmp kept 17 91'), 60_000)
  await vi.waitFor(() => expect(terminal.output.readableEnded).toBe(true), 60_000)
})

test("a tool's image keeps its exports, and is pruned by when it was last used", async () => {
  const tool = randomUUID()
  const value = `two\nlines, "quoted" $HOME ${tool}`
  const installations = [{ tool, install: [`cd /opt; touch here; export MINE='${value}'`], verify: ['test -f here'] }]
  const docker = await dockerClient()
  const isCached = async () => (await listCachedImages(docker)).some(({ tools }) => tools.includes(tool))
  async function use() {
    const { outputOf, environment } = await started(openDocker, { installations })
    expect(await outputOf('printf %s "$MINE"')).toBe(value)
    await environment.stop()
  }

  await use()
  const built = Date.now()
  vi.useFakeTimers({ toFake: ['Date'], now: built + 10 * DAY_MS })
  onTestFinished(() => void vi.useRealTimers())
  await use()
  await pruneCachedImages(docker, built + 5 * DAY_MS)
  expect(await isCached()).toBe(true)
  await pruneCachedImages(docker, built + 15 * DAY_MS)
  expect(await isCached()).toBe(false)
  expect(await docker.listImages({ all: true, filters: { label: ['botyard.contents'] } })).toEqual([])
})

describe('a socket whose engine has other files', () => {
  /** The service has a /dev/shm of its own, as an engine behind a forwarded socket has a disk of its own. */
  function unseenFolder() {
    const folder = mkdtempSync('/dev/shm/botyard-test-')
    onTestFinished(() => rmSync(folder, { recursive: true }))
    writeFiles(folder, { a: 'mine\n' })
    const service = readFileSync(new URL('pid', process.env.DOCKER_HOST.replace('unix:', 'file:')), 'utf8').trim()
    return { folder, atEngine: join('/proc', service, 'root', folder) }
  }

  test.each(['review', 'read-write'])(
    'under %s the folder is copied, and none is made or changed there',
    async (access) => {
      const { folder, atEngine } = unseenFolder()
      async function edit() {
        const { outputOf, notices, environment, workspace } = await started(openDocker, { folder, access })
        expect(await outputOf('cat a; echo new >b')).toBe('mine\n')
        expect(environment.appliesLater).toBe(access === 'read-write')
        expect(await collect((await environment.halt()).folder())).toEqual({ b: 'new\n' })
        await environment.stop()
        expect(await leftovers(workspace)).toEqual([])
        return notices.join()
      }

      expect(await edit()).toMatch(/a copy of the folder.*Podman could not/)
      expect(existsSync(atEngine)).toBe(false)

      writeFiles(atEngine, { a: 'theirs\n' })
      utimesSync(join(atEngine, 'a'), 1e9, 1e9)
      expect(await edit()).toMatch(/a copy of the folder.*another folder at that path/)
      expect(readdirSync(atEngine)).toEqual(['a'])
    },
  )
})
