import { mkdirSync, renameSync, rmSync } from 'node:fs'
import { join } from 'node:path'
import { beforeAll, describe, expect, onTestFinished, test, vi } from 'vitest'
import { baseImage, dockerClient, ensureBaseImage, leftovers, skipDocker } from '../../e2e/support/docker.ts'
import { specWith, started } from '../../e2e/support/environments.ts'
import { scratchFolder, writeFiles } from '../../e2e/support/scratch.ts'
import { Workspace } from '../workspace/workspace.ts'
import { Sandboxes } from './sandboxes.ts'

describe.skipIf(skipDocker)('a warm sandbox', () => {
  beforeAll(ensureBaseImage)

  async function warmed(settings) {
    const workspace = scratchFolder({}, 'workspace')
    const sandboxes = new Sandboxes(new Workspace(workspace))
    onTestFinished(() => sandboxes.cool())
    const open = async (spec) => (await sandboxes.open('docker', spec, undefined)).environment
    const start = (overrides = {}) => started(open, { ...settings, image: baseImage, ...overrides })
    // Nothing is warmed until the image has been made.
    await (await start()).environment.stop()
    await sandboxes.warm(specWith({ ...settings, image: baseImage }))
    const [container] = await leftovers(workspace)
    return { sandboxes, workspace, start, container, hostname: `${container.slice(0, 12)}\n` }
  }

  test.each(['read-only', 'read-write'])('%s is used once, and shows edits made while it waited', async (access) => {
    const folder = scratchFolder({ 'a.txt': 'old\n', 'gone.txt': '', 'sub/b.txt': 'old\n' })
    const { start, hostname } = await warmed({ folder, access })
    writeFiles(folder, { 'saved.tmp': 'new\n', 'sub/b.txt': 'new\n', 'added.txt': '' })
    renameSync(join(folder, 'saved.tmp'), join(folder, 'a.txt'))
    rmSync(join(folder, 'gone.txt'))

    const { outputOf } = await start()
    expect(await outputOf('echo $HOSTNAME; cat a.txt sub/b.txt; ls')).toBe(
      `${hostname}new\nnew\na.txt\nadded.txt\nsub\n`,
    )
    expect(await (await start()).outputOf('echo $HOSTNAME')).not.toBe(hostname)
  })

  test('is not used once the folder has been replaced', async () => {
    const folder = scratchFolder({ old: '' })
    const { start } = await warmed({ folder, access: 'review' })
    renameSync(folder, `${folder}.old`)
    mkdirSync(folder)
    writeFiles(folder, { new: '' })
    expect(await (await start()).outputOf('ls')).toBe('new\n')
  })

  test('is not used for other access', async () => {
    const { start, hostname } = await warmed({ folder: scratchFolder(), access: 'read-write' })
    expect(await (await start({ access: 'read-only' })).outputOf('echo $HOSTNAME')).not.toBe(hostname)
  })

  test('gives way to a new one when it has died', async () => {
    const { start, container } = await warmed({})
    const docker = await dockerClient()
    await docker.getContainer(container).remove({ force: true })
    await vi.waitFor(() => expect(docker.getContainer(container).inspect()).rejects.toThrow())
    expect(await (await start()).outputOf('echo here')).toBe('here\n')
  })

  test('is replaced by the next, and removed at the end', async () => {
    const { sandboxes, workspace, container } = await warmed({ folder: scratchFolder(), access: 'review' })
    await sandboxes.warm(specWith({ image: baseImage }))
    await vi.waitFor(async () => expect(await leftovers(workspace)).not.toContain(container), 30_000)
    await sandboxes.cool()
    expect(await leftovers(workspace)).toEqual([])
  })
})
