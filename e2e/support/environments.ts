import { statSync } from 'node:fs'
import { basename } from 'node:path'
import { text } from 'node:stream/consumers'
import { afterAll, beforeAll, onTestFinished } from 'vitest'
import type { Entry, Environment, SandboxSpec } from '../../src-main/agent/environment.ts'
import { BuiltinEnvironment } from '../../src-main/environments/builtin/builtin-environment.ts'
import { connectDocker } from '../../src-main/environments/docker/connect.ts'
import { DockerEnvironment } from '../../src-main/environments/docker/docker-environment.ts'
import { baseImage, installNetwork } from './docker.ts'
import { scratchFolder } from './scratch.ts'

export type OpenEnvironment = (spec: SandboxSpec, workspace: string) => Environment | Promise<Environment>

export const openDocker = async (spec: SandboxSpec, workspace: string) =>
  new DockerEnvironment(await connectDocker(), workspace, { image: baseImage, ...spec })

export const openBuiltin = (spec: SandboxSpec) => new BuiltinEnvironment(spec)

export function specWith({ folder = undefined, access = 'read-write', ...overrides } = {}): SandboxSpec {
  return {
    mount: folder && { hostPath: folder, sandboxPath: `/workdir/${basename(folder)}`, access },
    installations: [],
    network: 'none',
    installNetwork,
    baseImage,
    overlay: true,
    limits: { memoryMb: 1024, cpus: 2, processes: 256 },
    ...overrides,
  }
}

/** Starts an environment that stops with the test, and gives short ways to drive it. */
export async function started(open: OpenEnvironment, { variables = {}, copies = [], seed = undefined, ...spec } = {}) {
  const workspace = scratchFolder({}, 'workspace')
  const environment = await open(specWith(spec), workspace)
  onTestFinished(() => environment.stop())
  const notices: string[] = []
  const progress = { notice: (_, notice) => notices.push(notice), begin: () => () => {}, output: () => {} }
  const { signal } = new AbortController()
  await environment.start({ variables, copies, seed, stateFolder: workspace, progress, signal })

  async function run(command: string, options = {}) {
    let output = ''
    const result = await environment.execute(command, {
      timeoutSeconds: 30,
      signal,
      onOutput: (piece) => (output += piece),
      ...options,
    })
    return { ...result, output }
  }
  const real = (text: string) => environment.relocate?.(text) ?? text
  return {
    environment,
    workspace,
    notices,
    run,
    real,
    outputOf: async (command: string) => (await run(command)).output,
  }
}

/** Path to content for a file, and to a word for anything else. Folders are left out. */
export async function collect(entries: AsyncIterable<Entry>) {
  const found: Record<string, string> = {}
  for await (const entry of entries) {
    if (entry.kind === 'file') found[entry.path] = await text(entry.content)
    else if (entry.kind !== 'directory') found[entry.path] = `<${entry.kind}>`
  }
  return found
}

/** Root passes every permission check, which hides faults. The suite that calls this runs as an ordinary id. */
export function actAsUser(id: number, { needsDocker = true } = {}) {
  const groups = process.getgroups()
  beforeAll(async () => {
    const socket = needsDocker && (await connectDocker()).host.replace('unix://', '')
    process.setgroups(socket ? [statSync(socket).gid] : [])
    process.setegid(id)
    process.seteuid(id)
  })
  afterAll(() => {
    process.seteuid(0)
    process.setegid(0)
    process.setgroups(groups)
  })
}
