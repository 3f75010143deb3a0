import { readdirSync, readFileSync } from 'node:fs'
import { join } from 'node:path'
import { afterAll, describe, expect, test } from 'vitest'
import { HostedEnvironment } from '../../src-main/environments/hosted/hosted-environment.ts'
import { newHost } from '../../src-main/environments/kubernetes/kubernetes-host.ts'
import { cliWith, commands } from '../support/cli.ts'
import { environmentContract } from '../support/environment-contract.ts'
import { admin, config, get, PATIENCE, untilNothingIsLeft } from '../support/kubernetes.ts'
import type { Script } from '../support/model-server.ts'
import { scratchFolder } from '../support/scratch.ts'

afterAll(() => untilNothingIsLeft())

describe('the contract', () => {
  environmentContract({
    open: async (spec, workspace) => new HostedEnvironment(await newHost(config, workspace), spec),
  })
})

describe('the command line', () => {
  const edit = 'echo more >>a.txt && rm gone.txt && echo done >/outputs/report.md'
  const newFolder = () => scratchFolder({ 'a.txt': 'one\n', 'gone.txt': 'two\n' })
  const contentOf = (folder: string) =>
    Object.fromEntries(readdirSync(folder).map((name) => [name, readFileSync(join(folder, name), 'utf8')]))
  const inCluster = ['--bot', 'assistant', '--sandbox', 'kubernetes', '--image', config.image]
  const cli = (script: Script, options = {}) =>
    cliWith(script, { sandbox: `[sandbox.kubernetes]\nkubeconfig = "${config.kubeconfig}"`, ...options })
  const onlyPod = async () => {
    const { items } = await get('pods')
    expect(items).toHaveLength(1)
    return items[0]
  }

  test('installs a tool, keeps its secret out of the pod, and applies the changes', async () => {
    await untilNothingIsLeft()
    const tool = {
      name: 'greeter',
      usage_instructions_to_llm: 'Run greet.',
      install_commands: ['apt-get install -y /usr/src/hello_*.deb'],
      verify_commands: ['hello'],
      env_variables: ['GREETER_TOKEN'],
      files_to_copy: [{ src: 'greet', dest: '/usr/local/bin/greet', permissions: 5 }],
    }
    const tools = scratchFolder({ 'greeter.yaml': JSON.stringify(tool), greet: 'hello; id -u; echo ${#GREETER_TOKEN}' })
    const secret = 'not-for-the-cluster'
    const script = commands(`${edit} && greet`)
    let during
    const { botyard } = await cli(
      async (request) => {
        during ??= { pod: await onlyPod(), policies: (await get('networkpolicies')).items }
        return script(request)
      },
      { env: { GREETER_TOKEN: secret } },
    )
    const folder = newFolder()
    const options = ['--folder', folder, '--access', 'review', '--tool', join(tools, 'greeter.yaml')]
    const run = await botyard('run', 'Greet', ...inCluster, ...options, '--network', 'none')
    expect(run.status, run.stderr).toBe(0)
    expect(run.stdout.trim()).toBe(`Hello, world!\n65534\n${secret.length}`)
    expect(run.stderr).toContain('up to the cluster')
    expect(during.policies).toHaveLength(1)
    expect(JSON.stringify(during)).not.toContain(secret)
    await untilNothingIsLeft()

    expect(contentOf(folder)).toEqual({ 'a.txt': 'one\n', 'gone.txt': 'two\n' })
    const [{ id }] = (await botyard('runs', 'list', '--json')).json()
    expect((await botyard('runs', 'apply', id)).status).toBe(0)
    expect(contentOf(folder)).toEqual({ 'a.txt': 'one\nmore\n' })
  })

  test('after kill -9, the next start saves the work and deletes the pod', async () => {
    const { start, botyard, server, home } = await cli(({ turn }) => (turn === 0 ? { command: edit } : { hang: true }))
    const folder = newFolder()
    const killed = start('run', 'Edit', ...inCluster, '--folder', folder, '--access', 'review')
    await expect.poll(() => server.requests, PATIENCE).toHaveLength(2)
    killed.child.kill('SIGKILL')
    await killed.done
    expect((await onlyPod()).status.phase).toBe('Running')

    const [{ id, status }] = (await botyard('runs', 'list', '--json')).json()
    expect(status).toBe('interrupted')
    await untilNothingIsLeft()
    expect(readdirSync(join(home, 'active'))).toEqual([])
    expect((await botyard('runs', 'outputs', id, '--json')).json()).toMatchObject([{ path: 'report.md' }])
    await botyard('runs', 'apply', id)
    expect(contentOf(folder)).toEqual({ 'a.txt': 'one\nmore\n' })
  })

  test('a pod that is deleted during a command ends the run with its cause, and the folder unchanged', async () => {
    const { start, home } = await cli(commands(`${edit} && echo begun-$? && sleep 1000`))
    const folder = newFolder()
    const run = start('run', 'Edit', ...inCluster, '--folder', folder, '--access', 'read-write')
    await expect.poll(() => run.output.stderr, PATIENCE).toContain('begun-0')
    const { name } = (await onlyPod()).metadata
    await admin('delete', 'pod', name)
    expect(await run.done).toMatchObject({ status: 1, stderr: expect.stringContaining(`${name} was deleted`) })
    expect(contentOf(folder)).toEqual({ 'a.txt': 'one\n', 'gone.txt': 'two\n' })
    expect(readdirSync(join(home, 'active'))).toEqual([])
  })
})
