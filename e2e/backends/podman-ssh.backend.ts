import { execFileSync } from 'node:child_process'
import { chmodSync, readFileSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { afterAll, beforeAll, describe, expect, onTestFinished, test, vi } from 'vitest'
import { connectDocker } from '../../src-main/environments/docker/connect.ts'
import { DockerEnvironment } from '../../src-main/environments/docker/docker-environment.ts'
import { thisMachine } from '../../src-main/environments/docker/endpoints.ts'
import { cliWith, commands } from '../support/cli.ts'
import { baseImage, leftovers } from '../support/docker.ts'
import { environmentContract } from '../support/environment-contract.ts'
import { scratchFolder, writeFiles } from '../support/scratch.ts'
import { makeKey, startSshd } from '../support/sshd.ts'

/** An engine's address behind a real sshd. ssh finds its config by the account, not by HOME, so a wrapper names one. */
async function engineBehindSshd() {
  const sshd = await startSshd({ asRoot: true })
  const { host, port, user, key_file, known_hosts } = sshd.config
  const ssh = execFileSync('sh', ['-c', 'command -pv ssh'], { encoding: 'utf8' }).trim()
  writeFiles(sshd.dir, {
    // A lax config must not turn the check of the host key off.
    ssh_config: `IdentityFile ${key_file}\nIdentityAgent none\nUserKnownHostsFile ${known_hosts}\nStrictHostKeyChecking no\n`,
    'bin/ssh': `#!/bin/sh\nexec ${ssh} -F ${sshd.dir}/ssh_config "$@"\n`,
  })
  chmodSync(join(sshd.dir, 'bin/ssh'), 0o755)
  const DOCKER_HOST = `ssh://${user}@${host}:${port}${process.env.DOCKER_HOST.replace('unix://', '')}`
  return { sshd, env: { DOCKER_HOST, PATH: `${sshd.dir}/bin:${process.env.PATH}` } }
}

describe('an engine at an ssh:// address', () => {
  let engine
  beforeAll(async () => void (engine = await engineBehindSshd()))
  afterAll(() => engine.sshd.stop())

  async function open(spec, workspace) {
    vi.stubEnv('PATH', engine.env.PATH)
    const connected = await connectDocker({ ...thisMachine(), env: engine.env })
    return new DockerEnvironment(connected, workspace, { image: baseImage, ...spec })
  }
  environmentContract({ open, foldersOnly: true })

  test('Ctrl+C ends a read-write run, whose changes reach the folder, and nothing is left', async () => {
    const folder = scratchFolder({ a: 'old\n' })
    const { start, home } = await cliWith(commands('echo new >a; echo step-$((1+1)); sleep 1000'), { env: engine.env })
    const { child, output, done } = start('run', 'Edit', '--bot', 'writing', '--folder', folder, '--sandbox', 'docker')
    await vi.waitFor(() => expect(output.stderr).toContain('step-2'), 120_000)
    expect(output.stderr).toContain('is remote, and cannot see the folder')
    expect(readFileSync(join(folder, 'a'), 'utf8')).toBe('old\n')
    child.kill('SIGINT')
    await done
    expect(readFileSync(join(folder, 'a'), 'utf8')).toBe('new\n')
    expect(await leftovers(home)).toEqual([])
  })
})

test('an unknown host key, a changed one, and a key that needs a passphrase are refused without a question', async () => {
  const { sshd, env } = await engineBehindSshd()
  onTestFinished(() => sshd.stop())
  const { botyard } = await cliWith(commands(), { env })
  const finding = async () => (await botyard('doctor')).stdout
  const { known_hosts, key_file, port } = sshd.config
  const known = readFileSync(known_hosts)
  expect(await finding()).toContain(` at ${env.DOCKER_HOST}\n`)

  for (const hosts of ['', `[127.0.0.1]:${port} ${makeKey(join(sshd.dir, 'other'))}\n`]) {
    writeFileSync(known_hosts, hosts)
    expect(await finding()).toMatch(/not answering.*Host key verification failed.*\n.*known host key/)
    expect(readFileSync(known_hosts, 'utf8')).toBe(hosts)
  }

  writeFileSync(known_hosts, known)
  execFileSync('ssh-keygen', ['-q', '-p', '-P', '', '-N', 'a passphrase', '-f', key_file])
  expect(await finding()).toMatch(/not answering.*Permission denied/)
})
