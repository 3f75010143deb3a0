import { execFileSync } from 'node:child_process'
import { createHash } from 'node:crypto'
import { readdirSync, readFileSync } from 'node:fs'
import { hostname } from 'node:os'
import { join } from 'node:path'
import { beforeAll, describe, expect, onTestFinished, test } from 'vitest'
import { sweep, abandonedContainer } from '../src-main/environments/docker/abandoned.ts'
import { connectDocker } from '../src-main/environments/docker/connect.ts'
import { DockerEnvironment } from '../src-main/environments/docker/docker-environment.ts'
import { thisMachine } from '../src-main/environments/docker/endpoints.ts'
import { dockerRecord } from '../src-main/environments/records.ts'
import { cliWith, commands } from './support/cli.ts'
import { baseImage, dockerClient, ensureBaseImage, leftovers, skipDocker } from './support/docker.ts'
import { relay } from './support/engine-relay.ts'
import { environmentContract } from './support/environment-contract.ts'
import { collect, started } from './support/environments.ts'
import { startListener } from './support/listener.ts'
import { scratchFolder, writeFiles } from './support/scratch.ts'

/** One that signs itself, so it serves as the authority, the server's and the client's. */
function certificate() {
  const folder = scratchFolder()
  const request = 'req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=engine'
  const files = '-addext subjectAltName=IP:127.0.0.1 -keyout key -out cert'
  execFileSync('openssl', `${request} ${files}`.split(' '), { cwd: folder, stdio: 'ignore' })
  const [key, cert] = ['key', 'cert'].map((name) => readFileSync(join(folder, name), 'utf8'))
  return { key, cert, files: { 'ca.pem': cert, 'cert.pem': cert, 'key.pem': key } }
}

const engineAt = (env) => connectDocker({ ...thisMachine(), env })
const openAt = (DOCKER_HOST: string) => async (spec, workspace) =>
  new DockerEnvironment(await engineAt({ DOCKER_HOST }), workspace, { image: baseImage, ...spec })

describe.skipIf(skipDocker)('an engine reached over the network', () => {
  beforeAll(ensureBaseImage)
  const open = async (spec, workspace) => openAt((await relay()).host)(spec, workspace)

  environmentContract({ open, foldersOnly: true })

  test('lets a bot through to a listed host from this computer, and the receipt names the engine', async () => {
    const { host, port, close } = await startListener()
    onTestFinished(close)
    const get = `exec 3<>/dev/tcp/127.0.0.1/3128; printf 'GET http://${host}/ HTTP/1.0\\r\\nHost: ${host}\\r\\n\\r\\n' >&3; tail -n 1 <&3`
    const { botyard } = await cliWith(commands(get), { env: { DOCKER_HOST: (await relay()).host } })
    const { error, result, runId } = (
      await botyard('run', 'Go', '--bot', 'reading', '--allow-host', host, '--json')
    ).json()
    expect([error, result]).toEqual([null, 'reached'])
    expect((await botyard('runs', 'show', runId)).stdout).toMatch(
      new RegExp(`:${port}: sent.*Docker at tcp://.*: the commands`, 's'),
    )
  })

  test.each(['read-only', 'review', 'read-write'])('under %s mounts nothing, and says why', async (access) => {
    const { workspace, notices, environment } = await started(open, { folder: scratchFolder({ a: '' }), access })
    const [container, ...volumes] = await leftovers(workspace)
    expect((await (await dockerClient()).getContainer(container).inspect()).Mounts).toEqual([])
    expect(volumes).toEqual([])
    expect(notices).toEqual([expect.stringMatching(/a copy.*tcp:.* is remote, and cannot see the folder/)])
    expect(environment.appliesLater).toBe(access === 'read-write')
  })

  test('says which limits the engine cannot enforce, and asks for the rest', async () => {
    const engine = { ...(await connectDocker()), unenforced: ['memoryMb', 'processes'] }
    const { notices, workspace } = await started(
      (spec, at) => new DockerEnvironment(engine, at, { ...spec, image: baseImage }),
    )
    expect(notices).toEqual([expect.stringContaining('cannot limit memory or the number of processes')])
    const { HostConfig } = await engine.docker.getContainer((await leftovers(workspace))[0]).inspect()
    expect(HostConfig).toMatchObject({ Memory: 0, CpuQuota: 200_000 })
  })

  test('keeps the work when the connection drops', async () => {
    const { host, cut } = await relay()
    const { run, workspace } = await started(openAt(host), { folder: scratchFolder({ a: 'old\n', b: '' }) })
    await run('echo new >a')
    const goOn = () => run('echo begun; sleep 1000', { onOutput: cut })
    await expect(goOn().then(goOn)).rejects.toMatchObject({ hint: expect.any(String) })

    const engine = await engineAt({ DOCKER_HOST: host })
    const record = await dockerRecord.read(workspace)
    const { remains, remove } = await abandonedContainer(engine, record)
    expect(remains.awaitsApply).toBe(true)
    expect(await collect(remains.folder())).toEqual({ a: 'new\n' })

    // Only the engine that had a sandbox can say that it is gone.
    await remove()
    expect(await abandonedContainer(engine, record)).toBeUndefined()
    await expect(abandonedContainer(await connectDocker(), record)).rejects.toMatchObject({ code: 'docker-elsewhere' })
  })

  test("the sweep spares another computer's sandboxes", async () => {
    const docker = await dockerClient()
    const workspace = scratchFolder()
    const labels = { 'botyard.workspace': workspace, 'botyard.owner': `${process.pid}-1` }
    const volumeOf = (machine) => docker.createVolume({ Labels: { ...labels, 'botyard.machine': machine } })
    await volumeOf(hostname())
    const { name } = await volumeOf(`not-${hostname()}`)
    onTestFinished(() => docker.getVolume(name).remove())
    await sweep(docker, workspace, async () => new Set())
    expect(await leftovers(workspace)).toEqual([name])
  })

  test('through a context with TLS, a read-write run changes the folder when it ends', async () => {
    const { key, cert, files } = certificate()
    const { host } = await relay({ key, cert, ca: cert, requestCert: true })
    const id = createHash('sha256').update('far').digest('hex')
    const DOCKER_CONFIG = scratchFolder({
      'config.json': '{"currentContext":"far"}',
      [`contexts/meta/${id}/meta.json`]: JSON.stringify({ Endpoints: { docker: { Host: host } } }),
    })
    writeFiles(join(DOCKER_CONFIG, 'contexts/tls', id, 'docker'), files)
    const folder = scratchFolder({ a: 'old\n', gone: '' })
    const env = { DOCKER_CONFIG, DOCKER_HOST: '', DOCKER_CONTEXT: '' }
    const { botyard, home } = await cliWith(commands('echo new >a; rm gone'), { env, sandbox: 'kind = "docker"' })

    const run = await botyard('run', 'Edit', '--bot', 'writing', '--folder', folder)
    expect(run).toMatchObject({ status: 0, stderr: expect.stringContaining(`${host} is remote`) })
    expect(await leftovers(home)).toEqual([])
    expect(readdirSync(folder)).toEqual(['a'])
    expect(readFileSync(join(folder, 'a'), 'utf8')).toBe('new\n')
  })

  test('is refused when its certificate is not the expected one', async () => {
    const { key, cert, files } = certificate()
    const env = { DOCKER_HOST: (await relay({ key, cert })).host, DOCKER_TLS_VERIFY: '1' }
    expect(await engineAt({ ...env, DOCKER_CERT_PATH: scratchFolder(files) })).toMatchObject({ remote: true })
    await expect(engineAt({ ...env, DOCKER_CERT_PATH: scratchFolder(certificate().files) })).rejects.toMatchObject({
      message: expect.stringContaining('certificate'),
      hint: expect.stringContaining('DOCKER_HOST'),
    })
  })
})
