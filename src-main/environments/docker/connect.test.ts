import { createHash } from 'node:crypto'
import { once } from 'node:events'
import { chmodSync, mkdirSync } from 'node:fs'
import { createServer } from 'node:http'
import { dirname, join } from 'node:path'
import { describe, expect, onTestFinished, test, vi } from 'vitest'
import { scratchFolder, writeFiles } from '../../../e2e/support/scratch.ts'
import { connectDocker } from './connect.ts'
import { dockerEndpoints } from './endpoints.ts'

/** Every socket that is looked for lies inside a scratch folder. */
function machineWith(env = {}) {
  const root = scratchFolder({}, 'm')
  return { root, home: join(root, 'h'), platform: 'linux', env: { XDG_RUNTIME_DIR: join(root, 'r'), ...env } }
}

async function engineAt(socket: string, answer = {}) {
  mkdirSync(dirname(socket), { recursive: true })
  const server = createServer((_, response) =>
    response.end(JSON.stringify({ ServerVersion: '1.0', ...answer })),
  ).listen(socket)
  onTestFinished(() => void server.close())
  await once(server, 'listening')
  return `unix://${socket}`
}

describe.skipIf(process.platform === 'win32')('finding Docker', () => {
  test('prefers DOCKER_HOST, then the active context, then each usual socket', async () => {
    const machine = machineWith()
    const { root, home } = machine
    const chosen = async () => (await connectDocker(machine)).host
    const usual = [
      'r/podman/podman.sock',
      'r/docker.sock',
      'h/.colima/default/docker.sock',
      'h/.docker/run/docker.sock',
      'var/run/docker.sock',
    ]
    for (const socket of usual) expect(await engineAt(join(root, socket))).toBe(await chosen())

    const Host = await engineAt(join(root, 'context.sock'))
    const id = createHash('sha256').update('mine').digest('hex')
    writeFiles(join(home, '.docker'), {
      'config.json': '{"currentContext":"mine"}',
      [`contexts/meta/${id}/meta.json`]: JSON.stringify({ Endpoints: { docker: { Host } } }),
    })
    expect(await chosen()).toBe(Host)

    machine.env.DOCKER_HOST = await engineAt(join(root, 'named.sock'))
    expect(await chosen()).toBe(machine.env.DOCKER_HOST)
  })

  test('never swaps a silent DOCKER_HOST for another engine', async () => {
    const machine = machineWith()
    await engineAt(join(machine.root, 'var/run/docker.sock'))
    machine.env.DOCKER_HOST = `unix://${machine.root}/silent.sock`
    await expect(connectDocker(machine)).rejects.toMatchObject({ details: expect.stringContaining('DOCKER_HOST') })
  })

  test('says when an engine is there, but too slow', async () => {
    const machine = machineWith()
    const patience = new AbortController()
    const timeout = vi.spyOn(AbortSignal, 'timeout').mockReturnValue(patience.signal)
    machine.env.DOCKER_HOST = `unix://${machine.root}/busy.sock`
    const server = createServer(() => patience.abort()).listen(join(machine.root, 'busy.sock'))
    onTestFinished(() => {
      timeout.mockRestore()
      server.close()
    })
    await once(server, 'listening')
    await expect(connectDocker(machine)).rejects.toMatchObject({
      details: expect.stringContaining('it took too long'),
      hint: expect.stringContaining('less busy'),
    })
  })

  const rootless = { SecurityOptions: ['name=rootless'] }
  const podman2 = { BuildahVersion: '1.0', CgroupVersion: '2', CpuCfsQuota: false }
  test.each([
    [{ MemoryLimit: true, CpuCfsQuota: true, PidsLimit: true }, []],
    [{ MemoryLimit: false, CpuCfsQuota: true, PidsLimit: false }, ['memoryMb', 'processes']],
    [{ ...rootless, CgroupVersion: '1', MemoryLimit: true }, ['memoryMb', 'cpus', 'processes']],
    [{ ...podman2, host: { cgroupControllers: ['cpu', 'memory', 'pids'] } }, []],
    [{ ...podman2, host: { cgroupControllers: ['memory', 'pids'] } }, ['cpus']],
  ])('an engine that reports %j cannot limit %j', async (answer, unenforced) => {
    const machine = machineWith()
    await engineAt(join(machine.root, 'var/run/docker.sock'), answer)
    expect((await connectDocker(machine)).unenforced).toEqual(unenforced)
  })

  test('tells missing from stopped', async () => {
    await expect(connectDocker(machineWith())).rejects.toMatchObject({
      code: 'docker-missing',
      hint: expect.stringMatching(/^Install/),
    })
    const installed = machineWith({ PATH: scratchFolder({ docker: '' }) })
    await expect(connectDocker(installed)).rejects.toMatchObject({
      code: 'docker-stopped',
      hint: expect.stringMatching(/^Start/),
    })
  })

  test('tells a user without permission to join the group', async () => {
    const machine = machineWith()
    const socket = join(machine.root, 'var/run/docker.sock')
    await engineAt(socket)
    chmodSync(socket, 0)
    const isRoot = process.geteuid() === 0
    if (isRoot) process.seteuid(1000)
    const refusal = await connectDocker(machine).catch((error) => error)
    if (isRoot) process.seteuid(0)
    expect(refusal).toMatchObject({ code: 'docker-denied', hint: expect.stringContaining('group "docker"') })
  })
})

test('on Windows it looks for the named pipe', async () => {
  const [first] = await dockerEndpoints({ ...machineWith(), platform: 'win32' })
  expect(first).toEqual({ host: 'npipe:////./pipe/docker_engine' })
})
