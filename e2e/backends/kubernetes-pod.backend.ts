import { createHash, randomBytes } from 'node:crypto'
import { readFileSync } from 'node:fs'
import { delimiter, join } from 'node:path'
import { Readable, Writable } from 'node:stream'
import { pipeline } from 'node:stream/promises'
import { setTimeout as sleep } from 'node:timers/promises'
import { afterAll, describe, expect, onTestFinished, test, vi } from 'vitest'
import { Site } from '../../src-main/environments/hosted/site.ts'
import { check, hostAt } from '../../src-main/environments/kubernetes/kubernetes-host.ts'
import {
  admin,
  config,
  get,
  newNamespace,
  opened,
  opening,
  PATIENCE,
  untilNothingIsLeft,
} from '../support/kubernetes.ts'
import { scratchFolder } from '../support/scratch.ts'

afterAll(() => untilNothingIsLeft())

const installations = [{ tool: 'hello', install: ['true'], verify: [] }]
const RIGHTS = `id -u; grep -E '^(Cap|NoNewPrivs|Seccomp:)' /proc/self/status | tr -d '\\t'; ls -d /run/secrets/* 2>&-`
const NO_RIGHTS = [
  '65534',
  ...['Inh', 'Prm', 'Eff', 'Bnd', 'Amb'].map((set) => `Cap${set}:${'0'.repeat(16)}`),
  'NoNewPrivs:1',
  'Seccomp:2',
  '',
].join('\n')
const problem = (code: string, words: string | RegExp) => ({
  code,
  message: expect.stringMatching(words),
  hint: expect.any(String),
})
const enforce = (namespace: string, level: string) =>
  admin('label', '--overwrite', 'namespace', namespace, `pod-security.kubernetes.io/enforce=${level}`)

describe('the pod', () => {
  test('is restricted, limited and offline when nothing is installed', async () => {
    const namespace = await newNamespace()
    await enforce(namespace, 'restricted')
    const { host, pod, run } = await opened({ namespace, timeoutSeconds: 600 })
    const { metadata, spec } = await get('pod', pod, '-n', namespace)
    expect(spec).toMatchObject({
      activeDeadlineSeconds: 600 + 6 * 3600,
      automountServiceAccountToken: false,
      enableServiceLinks: false,
      restartPolicy: 'Never',
      containers: [{ resources: { limits: { cpu: '2', memory: '1Gi' }, requests: { cpu: '100m', memory: '128Mi' } } }],
    })
    expect((await run(RIGHTS)).output).toBe(NO_RIGHTS)
    expect((await run('stat -c %u /root /workdir /outputs /tmp | uniq')).output).toBe('65534\n')

    const policy = await get('networkpolicy', pod, '-n', namespace)
    expect(policy.metadata.ownerReferences).toMatchObject([{ kind: 'Pod', uid: metadata.uid }])
    expect(policy.spec).toEqual({
      podSelector: { matchLabels: { 'botyard.sandbox': metadata.labels['botyard.sandbox'] } },
      policyTypes: ['Ingress', 'Egress'],
    })
    await host.close()
    await untilNothingIsLeft(namespace)

    await expect(opened({ namespace, installations })).rejects.toMatchObject(
      problem('kubernetes-admission', 'restricted'),
    )
  })

  test('hands over the whole of a download, however slowly it is taken', async () => {
    const { host } = await opened()
    let bytes = 0
    // Each pause is longer than the runtime waits for output once a process has exited.
    const write = (data, _, done) => {
      const pauses = Math.floor((bytes + data.length) / 4e6) > Math.floor(bytes / 4e6)
      bytes += data.length
      setTimeout(done, pauses ? 3000 : 0)
    }
    await new Site(host, {}).run('head -c 24000000 /dev/zero', { output: new Writable({ write }) })
    expect(bytes).toBe(24_000_000)
  })

  test('installs as root with the network, and gives the bot neither', async () => {
    const namespace = await newNamespace()
    await enforce(namespace, 'baseline')
    const { pod, run, seal } = await opened({ namespace, installations })
    expect((await run('id -u', 'installer')).output).toBe('0\n')
    expect((await get('networkpolicies', '-n', namespace)).items).toEqual([])
    await seal()
    expect((await get('networkpolicies', '-n', namespace)).items).toMatchObject([{ metadata: { name: pod } }])
    expect((await run(RIGHTS)).output).toBe(NO_RIGHTS)
  })

  test('carries a large stream both ways at the reader’s pace, and collects orphans', async () => {
    const { host, run, seal } = await opened({ network: 'bridge' })
    await seal()
    expect(await admin('get', 'networkpolicy', host.address.pod, '--ignore-not-found')).toBe('')

    const piece = randomBytes(1 << 16)
    const [sent, received] = [createHash('sha256'), createHash('sha256')]
    const PIECES = 3000
    let count = 0
    function* pieces() {
      for (; count < PIECES; count++) {
        sent.update(piece)
        yield piece
      }
    }
    const { stdin, stdout, exit } = await host.spawn('cat; exit 7', 'bot')
    const sending = pipeline(Readable.from(pieces()), stdin)
    for (let before = -1; before < count; await sleep(1000)) before = count
    expect(count).toBeLessThan(PIECES)
    for await (const data of stdout) received.update(data)
    await sending
    expect(received.digest('hex')).toBe(sent.digest('hex'))
    expect(await exit).toBe(7)

    expect((await run('read -r _ _ _ _ _ session _ </proc/$$/stat; ((session == $$))')).status).toBe(0)
    const orphan = (await run('(sleep 0.2 >&- 2>&- & echo $!); kill 1; kill -INT 1')).output.trim()
    await expect.poll(async () => (await run(`test -e /proc/${orphan}`)).status, PATIENCE).toBe(1)
    expect(await host.whyLost()).toBeUndefined()
  })
})

describe('a pod that cannot go on', () => {
  test('waits for room and says so, until it is stopped or placed', async () => {
    await admin('cordon', 'private')
    onTestFinished(() => admin('uncordon', 'private').then(() => {}))
    const [stopped, placed] = [await opening(), await opening()]
    for (const { notices } of [stopped, placed]) {
      await expect.poll(() => notices.join(), PATIENCE).toMatch(/waiting for room.*30 minutes.*unschedulable\.$/)
    }
    stopped.stop.abort(new Error('Stopped'))
    await expect(stopped.ready).rejects.toThrow('Stopped')
    await stopped.host.close()
    expect(await admin('get', 'pod', stopped.pod, '--ignore-not-found')).toBe('')
    await admin('uncordon', 'private')
    await placed.ready
  })

  test('gives up waiting with the scheduler’s reason', async () => {
    await admin('cordon', 'private')
    onTestFinished(() => admin('uncordon', 'private').then(() => {}))
    const { ready, notices } = await opening()
    await expect.poll(() => notices, PATIENCE).toHaveLength(1)
    vi.useFakeTimers({ toFake: ['Date'], now: Date.now() + 31 * 60_000 })
    onTestFinished(() => void vi.useRealTimers())
    await expect(ready).rejects.toMatchObject(problem('pod-pending', 'unschedulable'))
  })

  test('names the image, the quota or the network that was refused', async () => {
    await expect(opened({ image: '127.0.0.1:1/missing:1' })).rejects.toMatchObject(
      problem('pod-image-unpullable', '127.0.0.1:1/missing:1'),
    )
    await expect(opened({ network: 'host' })).rejects.toMatchObject(problem('unsupported-network', 'node'))

    const namespace = await newNamespace()
    await admin('create', 'quota', 'small', '-n', namespace, '--hard=limits.memory=512Mi')
    await expect.poll(async () => (await get('quota', 'small', '-n', namespace)).status.used, PATIENCE).toBeDefined()
    await expect(opened({ namespace })).rejects.toMatchObject(problem('kubernetes-quota', 'limits.memory=512Mi'))
  })

  test('was evicted or deleted, as is known even once it has gone', async () => {
    const [evicted, deleted] = await Promise.all([opened(), opened()])
    const sleeper = await evicted.host.spawn('sleep 1000', 'bot')
    const eviction = { apiVersion: 'policy/v1', kind: 'Eviction', metadata: { name: evicted.pod } }
    const file = join(scratchFolder({ eviction: JSON.stringify(eviction) }), 'eviction')
    await admin('create', '--raw', `/api/v1/namespaces/botyard/pods/${evicted.pod}/eviction`, '-f', file)
    await admin('delete', 'pod', deleted.pod)
    expect(await sleeper.exit).not.toBe(0)
    await untilNothingIsLeft()

    expect(await evicted.host.whyLost()).toMatchObject(problem('pod-evicted', 'Eviction API'))
    expect(await deleted.host.whyLost()).toMatchObject(problem('pod-deleted', deleted.pod))
    expect(await (await hostAt(deleted.host.address)).reopen()).toBe(false)
  })

  test('ran out of memory', async () => {
    const { host, run } = await opened({ limits: { memoryMb: 64, cpus: 1, processes: 64 } })
    // With version 2 of control groups the whole container dies anyway. With version 1, only the chosen process.
    await run('echo 1000 >/proc/1/oom_score_adj; echo 0 >/proc/self/oom_score_adj; tail /dev/zero')
    expect(await host.whyLost()).toMatchObject(problem('pod-out-of-memory', '64Mi'))
  })

  test('ends by itself at its deadline, and is swept once its owner is dead', async () => {
    const workspace = scratchFolder()
    const [orphan, owned, unsaved] = await Promise.all([1, 2, 3].map(() => opened({ workspace })))
    for (const { pod } of [orphan, owned])
      await admin('patch', 'pod', pod, '-p', '{"spec":{"activeDeadlineSeconds":1}}')
    for (const { pod } of [orphan, unsaved]) {
      await admin('label', '--overwrite', 'pod', pod, `botyard.owner=${process.pid}-1`)
    }
    await admin('wait', '--for=jsonpath={.status.phase}=Failed', '--timeout=120s', 'pod', orphan.pod, owned.pod)
    expect(await owned.host.whyLost()).toMatchObject(problem('pod-deadline', 'deadline'))

    const next = await opened({ workspace })
    const names = async () => (await get('pods')).items.map(({ metadata }) => metadata.name).sort()
    await expect.poll(names, PATIENCE).toEqual([owned.pod, unsaved.pod, next.pod].sort())
  })
})

describe('check', () => {
  test('finds the shipped role enough, and names each right that is missing', async () => {
    expect(await check(config)).toBe('context "private", namespace "botyard", Kubernetes 1.34')
    const elsewhere = { ...config, namespace: 'default' }
    await expect(check(elsewhere)).rejects.toMatchObject(
      problem('kubernetes-forbidden', /create pods, .*get pods\/exec, .*create networkpolicies/),
    )
    await expect(opened(elsewhere)).rejects.toMatchObject({ hint: expect.stringContaining('rbac.yaml') })
  })

  test('explains a kubeconfig that is missing, broken or out of date, without quoting it', async () => {
    const good = readFileSync(config.kubeconfig, 'utf8')
    const folder = scratchFolder({
      broken: 'users: [{ token: hunter2\n  - x',
      expired: good.replace(/token: '.*'/, 'token: old'),
    })
    const using = (name: string) => check({ kubeconfig: join(folder, name) })
    await expect(using('none')).rejects.toMatchObject(problem('no-kubeconfig', folder))
    await expect(using('broken')).rejects.toMatchObject(problem('invalid-kubeconfig', /^(?!.*hunter2)/s))
    await expect(using('expired')).rejects.toMatchObject(problem('kubernetes-unauthorized', 'private'))
    await expect(check({ ...config, context: 'other' })).rejects.toMatchObject({
      hint: expect.stringContaining('has: private'),
    })
    vi.stubEnv('KUBECONFIG', [join(folder, 'none'), config.kubeconfig, join(folder, 'expired')].join(delimiter))
    expect(await check({})).toContain('"botyard"')
  })
})
