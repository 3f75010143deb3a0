import { execFile } from 'node:child_process'
import { randomBytes } from 'node:crypto'
import { dirname, join } from 'node:path'
import { text } from 'node:stream/consumers'
import { fileURLToPath } from 'node:url'
import { promisify } from 'node:util'
import { expect, onTestFinished, vi } from 'vitest'
import { newHost } from '../../src-main/environments/kubernetes/kubernetes-host.ts'
import { specWith } from './environments.ts'
import { scratchFolder } from './scratch.ts'

const { KUBECONFIG, BOTYARD_TEST_ADMIN_KUBECONFIG, BOTYARD_TEST_POD_IMAGE, BOTYARD_TEST_KUBECTL } = process.env
// These tests cordon the node, so they must never find a developer's own cluster.
if (!KUBECONFIG || !BOTYARD_TEST_ADMIN_KUBECONFIG) throw new Error('Use "npm run test:backends -- kubernetes".')

/** Its user has the shipped role and nothing more. */
export const config = { kubeconfig: KUBECONFIG, image: BOTYARD_TEST_POD_IMAGE }
export const PATIENCE = { timeout: 120_000, interval: 250 }
const rbac = fileURLToPath(new URL('../../resources/kubernetes/rbac.yaml', import.meta.url))

/** kubectl, with every right. */
export async function admin(...args: string[]) {
  const cache = join(dirname(BOTYARD_TEST_ADMIN_KUBECONFIG), 'kubectl')
  const options = ['--kubeconfig', BOTYARD_TEST_ADMIN_KUBECONFIG, '--cache-dir', cache]
  return (await promisify(execFile)(BOTYARD_TEST_KUBECTL, [...options, ...args])).stdout
}

export const get = async (...args: string[]) => JSON.parse(await admin('get', ...args, '--output', 'json'))

export const untilNothingIsLeft = (namespace = 'botyard') =>
  vi.waitFor(async () => {
    expect(await admin('get', 'pods,networkpolicies', '-n', namespace, '--output', 'name')).toBe('')
  }, PATIENCE)

/** A namespace for one test, in which Botyard's user has the shipped role. */
export async function newNamespace() {
  const name = `test-${randomBytes(4).toString('hex')}`
  await admin('create', 'namespace', name)
  onTestFinished(() => admin('delete', 'namespace', name, '--wait=false').then(() => {}))
  await admin('apply', '-n', name, '-f', rbac)
  await admin('create', 'rolebinding', 'tests', '-n', name, '--role=botyard', '--serviceaccount=botyard:botyard')
  await admin('wait', '--for=create', 'serviceaccount/default', '-n', name, '--timeout=120s')
  return name
}

/** Begins to open a pod that goes with the test. */
export async function opening({ namespace = undefined, workspace = scratchFolder(), copies = [], ...overrides } = {}) {
  const host = await newHost({ ...config, namespace }, workspace)
  onTestFinished(() => host.close())
  const notices: string[] = []
  const progress = { notice: (_, notice) => notices.push(notice), begin: () => () => {}, output: () => {} }
  const stop = new AbortController()
  const spec = specWith(overrides)
  const watch = { progress, signal: stop.signal, copies }

  async function run(script: string, role = 'bot') {
    const { stdin, stdout, stderr, exit } = await host.spawn(script, role)
    stdin.end()
    const [output, errors] = await Promise.all([text(stdout), text(stderr)])
    return { output: output + errors, status: await exit }
  }
  const seal = () => host.seal(spec, watch)
  return { host, pod: host.address.pod as string, notices, stop, run, seal, ready: host.open(spec, watch) }
}

export async function opened(options = {}) {
  const pod = await opening(options)
  await pod.ready
  return pod
}
