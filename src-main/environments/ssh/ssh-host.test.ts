import { execFileSync, spawn } from 'node:child_process'
import { once } from 'node:events'
import { readdirSync } from 'node:fs'
import { join } from 'node:path'
import { afterAll, beforeAll, beforeEach, describe, expect, onTestFinished, test, vi } from 'vitest'
import { environmentContract } from '../../../e2e/support/environment-contract.ts'
import { scratchFolder, writeFiles } from '../../../e2e/support/scratch.ts'
import { makeKey, skipSsh, startSshd } from '../../../e2e/support/sshd.ts'
import { HostedEnvironment } from '../hosted/hosted-environment.ts'
import { check, newHost } from './ssh-host.ts'

describe.skipIf(skipSsh)('SSH', () => {
  let sshd
  let home
  beforeAll(async () => void (sshd = await startSshd()))
  afterAll(async () => {
    const left = readdirSync(sshd.config.scratch_dir)
    await sshd.stop()
    expect(left).toEqual([])
  })
  // No test may use a developer's own keys.
  beforeEach(() => {
    vi.stubEnv('HOME', (home = scratchFolder({ '.ssh/config': '' })))
    vi.stubEnv('SSH_AUTH_SOCK', '')
  })

  environmentContract({
    open: async (spec) => new HostedEnvironment(await newHost(sshd.config), spec),
    seesThisComputer: true,
  })

  const withKnownHosts = (text: string) => {
    writeFiles(home, { known: text })
    return { ...sshd.config, known_hosts: join(home, 'known') }
  }

  test('a host key must be known: hashed, by pattern, or of another type', async () => {
    const name = `[127.0.0.1]:${sshd.config.port}`
    const { ed25519, ecdsa } = sshd.hostKeys
    for (const line of [`${name} ${ecdsa}`, `# note\r\nother,[127.0.0.?]:* ${ed25519} comment\r`]) {
      const config = withKnownHosts(`${line}\n`)
      expect(await check(config)).toContain(`${sshd.config.user}@127.0.0.1`)
      execFileSync('ssh-keygen', ['-H', '-f', config.known_hosts], { stdio: 'ignore' })
      expect(await check(config)).toContain('Linux')
    }

    const [, fingerprint] = execFileSync('ssh-keygen', ['-lf', join(sshd.dir, 'host_ed25519.pub')], {
      encoding: 'utf8',
    }).split(' ')
    for (const [text, code] of [
      ['', 'ssh-unknown-host'],
      [`127.0.0.1 ${ed25519}`, 'ssh-unknown-host'],
      [`*,!${name} ${ed25519}`, 'ssh-unknown-host'],
      [`@cert-authority * ${ed25519}`, 'ssh-unknown-host'],
      [`${name} ${makeKey(join(home, 'other'))}`, 'ssh-host-changed'],
      [`${name} ${ed25519}\n@revoked * ${ed25519}`, 'ssh-host-changed'],
    ]) {
      await expect(check(withKnownHosts(text)), text).rejects.toMatchObject({
        code,
        message: expect.stringContaining(fingerprint),
      })
    }
  })

  test('a key with a passphrase signs in by that, or through the agent', async () => {
    const key_file = join(home, 'locked')
    sshd.authorize(makeKey(key_file, { type: 'rsa', passphrase: 'open sesame' }))
    await expect(check({ ...sshd.config, key_file })).rejects.toThrow(/accepted no key.*passphrase/)
    await expect(check({ ...sshd.config, key_file: `${key_file}.pub` })).rejects.toThrow('is a public key')
    await expect(check({ ...sshd.config, key_file: `${key_file}-gone` })).rejects.toThrow('cannot be read')
    expect(await check({ ...sshd.config, key_file, passphrase: 'open sesame' })).toContain('Linux')

    const withoutKey = { ...sshd.config, key_file: undefined }
    await expect(check(withoutKey)).rejects.toThrow('No key was found')
    vi.stubEnv('SSH_AUTH_SOCK', join(home, 'agent'))
    const agent = spawn('ssh-agent', ['-D', '-a', join(home, 'agent')])
    onTestFinished(() => void agent.kill())
    await once(agent.stdout, 'data')
    await expect(check(withoutKey)).rejects.toMatchObject({ code: 'ssh-denied' })
    execFileSync('ssh-add', ['-q', sshd.config.key_file])
    expect(await check(withoutKey)).toContain('Linux')
  })

  test('a name from ~/.ssh/config is enough', async () => {
    const { port, user, key_file, known_hosts } = sshd.config
    const lines = [
      'HostName 127.0.0.1',
      `port ${port}`,
      `User ${user}`,
      `IdentityFile "${key_file}"`,
      `UserKnownHostsFile ${known_hosts}`,
    ]
    writeFiles(home, {
      '.ssh/config': `Host box\n  ${lines.join('\n  ')}\nHost behind\n  HostName 127.0.0.1\n  ProxyJump box\n`,
    })
    expect(await check({ host: 'box' })).toBe(`${user}@127.0.0.1:${port}, Linux`)
    await expect(check({ host: 'behind', port })).rejects.toMatchObject({ code: 'ssh-proxy' })
    await expect(check({})).rejects.toMatchObject({ code: 'ssh-not-set-up' })
  })
})
