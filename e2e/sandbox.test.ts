import { once } from 'node:events'
import { existsSync, mkdirSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs'
import { createServer } from 'node:net'
import { dirname, join } from 'node:path'
import { beforeAll, describe, expect, onTestFinished, test, vi } from 'vitest'
import { cliWith, commands } from './support/cli.ts'
import { dockerClient, ensureBaseImage, leftovers, skipDocker } from './support/docker.ts'
import { scratchFolder } from './support/scratch.ts'

const tool = (name: string, lines: string) => ({
  [`tools/${name}.yaml`]: `name: ${name}\nusage_instructions_to_llm: None.\n${lines}`,
})

describe('a broad folder', () => {
  test.each([
    ['the top of the disk', () => ['--folder', '/']],
    ['the home folder', (home) => ['--folder', home]],
    ['a folder above it', (home) => ['--folder', dirname(home)]],
    ['a copy of it', (home) => ['--copy', `${home}:/data`]],
  ])('%s is refused without confirmation', async (_, flags) => {
    const HOME = scratchFolder()
    const { botyard } = await cliWith(commands(), { env: { HOME } })
    const run = await botyard('run', 'Look', '--bot', 'reading', ...flags(HOME))
    expect(run).toMatchObject({ status: 2, stderr: expect.stringContaining('--allow-broad-folder') })
  })

  test('is used once confirmed', async () => {
    const HOME = scratchFolder({ 'mine.txt': '' })
    const { botyard } = await cliWith(commands('ls'), { env: { HOME }, sandbox: 'kind = "builtin"' })
    const run = await botyard('run', 'Look', '--bot', 'reading', '--folder', HOME, '--allow-broad-folder')
    expect(run.stdout).toContain('mine.txt')
  })
})

describe('without Docker', () => {
  const noEngine = () => ({ DOCKER_HOST: `unix://${scratchFolder()}/none.sock` })

  test('auto uses the built-in sandbox, and says so', async () => {
    const { botyard } = await cliWith(commands('cat a.txt'), { env: noEngine() })
    const run = await botyard(
      'run',
      'Read',
      '--bot',
      'reading',
      '--folder',
      scratchFolder({ 'a.txt': 'text' }),
      '--json',
    )
    expect(run.json()).toMatchObject({ status: true, result: 'text' })
    expect(run.stderr).toMatch(/Docker is not answering.*built-in sandbox/)
    expect((await botyard('runs', 'show', run.json().runId, '--json')).json().sandbox).toBe('builtin')
  })

  test.each([
    [['--sandbox', 'docker'], /Docker is not answering/],
    [['--tool', 'cscope'], /cscope.*Docker/],
  ])('%j fails before any model call', async (flags, message) => {
    const { botyard, server } = await cliWith(commands(), { env: noEngine() })
    const run = await botyard('run', 'Go', '--bot', 'reading', '--json', ...flags)
    expect(run.json()).toMatchObject({ status: false, error: expect.stringMatching(message) })
    expect(server.requests).toEqual([])
  })

  test('doctor gives the remedy, and fails only when Docker is required', async () => {
    for (const [sandbox, status] of [
      ['', 0],
      ['kind = "docker"', 1],
    ]) {
      const { botyard } = await cliWith(commands(), { env: noEngine(), sandbox })
      expect(await botyard('doctor')).toMatchObject({ status, stdout: expect.stringContaining('correct DOCKER_HOST') })
    }
  })
})

describe('the guard', () => {
  const settings = { sandbox: 'kind = "builtin"' }

  test('refuses with a reason and an alternative, and the run goes on', async () => {
    const folder = scratchFolder({ 'data/a.txt': 'kept' })
    const { botyard, server } = await cliWith(commands('rm -rf data', 'cat data/a.txt'), settings)
    expect((await botyard('run', 'Tidy', '--bot', 'writing', '--folder', folder)).stdout).toBe('kept\n')
    expect(server.requests[1].lastObservation).toMatch(/^REASON: .+\nALTERNATIVE: .+/m)
  })

  test("spares a tool's own lists, and the rules that a bot turns off", async () => {
    const folder = scratchFolder({ 'one/a': '', 'two/a': '', 'three/a': '' })
    const files = {
      ...tool('tidy', 'setup_commands: [rm -rf one]'),
      'agents/bold.md': '---\naccess: read-write\ntools: [tidy]\nguard_off: [recursive-delete]\n---\nTidy up.',
    }
    const { botyard } = await cliWith(commands('rm -rf two', 'ls -R'), { ...settings, files })
    expect((await botyard('run', 'Tidy', '--bot', 'bold', '--folder', folder)).stdout).toContain('REASON:')
    expect(readdirSync(folder)).toEqual(['three'])
  })

  test('asking before each command runs only those that get a yes', async () => {
    const folder = scratchFolder()
    const { start } = await cliWith(
      commands('touch one', 'touch two', 'rm -rf .', 'touch three', 'touch four'),
      settings,
    )
    const { child, done } = start('run', 'Touch', '--bot', 'writing', '--folder', folder, '--ask-before-commands')
    child.stdin.end('y\nno\nYes\n')
    expect((await done).stdout).toContain('The user did not allow this')
    expect(readdirSync(folder).sort()).toEqual(['one', 'three'])
  })
})

describe.skipIf(skipDocker)('in Docker', () => {
  beforeAll(ensureBaseImage)

  test('the run has no capabilities, no way to gain any, and limits', async () => {
    const { start, home } = await cliWith(
      commands('grep -E "CapEff|CapBnd|NoNewPrivs" /proc/self/status; sleep 1000'),
      {
        sandbox: 'memory_mb = 256\ncpus = 0.5\nprocesses = 64',
      },
    )
    const { child, output, done } = start('run', 'Look', '--bot', 'reading', '--folder', scratchFolder())
    await vi.waitFor(() => expect(output.stderr).toMatch(/CapEff:\s0+\nCapBnd:\s0+\nNoNewPrivs:\s1/), 50_000)
    const container = (await dockerClient()).getContainer((await leftovers(home))[0])
    const { HostConfig, Mounts } = await container.inspect()
    expect(HostConfig).toMatchObject({ Memory: 256 * 2 ** 20, PidsLimit: 64, CpuQuota: 50_000, NetworkMode: 'none' })
    expect(Mounts.map(({ Type }) => Type)).not.toContain('bind')
    child.kill('SIGINT')
    await done
  })

  test('the network is off unless the bot asks for it', async () => {
    const listener = createServer((socket) => socket.end('reached\n')).listen(0, '127.0.0.1')
    onTestFinished(() => void listener.close())
    await once(listener, 'listening')
    const { botyard } = await cliWith(commands(`cat </dev/tcp/localhost/${listener.address().port}`))
    expect((await botyard('run', 'Call', '--bot', 'reading')).stdout).toContain('Connection refused')
    // Elsewhere the engine's host is a virtual machine.
    if (process.platform === 'linux') {
      expect((await botyard('run', 'Call', '--bot', 'reading', '--network', 'host')).stdout).toContain('reached')
    }
  })

  test('an install is root, and sees no folder or secret', async () => {
    const seen = `install_commands: ['id -u >/seen; ls -A /workdir >>/seen 2>&-; echo "[$TOKEN]" >>/seen; chown 5 /seen']`
    const files = tool('nosy', `${seen}\nenv_variables: [TOKEN]`)
    const { botyard } = await cliWith(commands('cat /seen'), { files, env: { TOKEN: 'a-long-secret' } })
    const run = await botyard('run', 'Look', '--bot', 'writing', '--tool', 'nosy', '--folder', scratchFolder({ a: '' }))
    expect(run.stdout).toBe('0\n[]\n\n')
  })

  test('a secret is masked everywhere, even in pieces, and is in no image', async () => {
    const secret = `tok-${crypto.randomUUID()}`
    const files = tool(
      'keyed',
      'install_commands: [touch /keyed]\nenv_variables: [TOKEN]\nsetup_commands: [echo $TOKEN]',
    )
    const inPieces = 'printf %s "${TOKEN:0:9}"; sleep 0.2; echo "${TOKEN:9}"; echo ${#TOKEN} "[$OPENAI_API_KEY]"'
    const { botyard, home, server } = await cliWith(commands(inPieces), { files, env: { TOKEN: secret } })
    const run = await botyard('run', `Use ${secret}`, '--bot', 'reading', '--tool', 'keyed', '--json')
    expect(run.json().result).toBe('[secret]\n40 []\n')

    const stored = readdirSync(home, { recursive: true, withFileTypes: true })
      .filter((entry) => entry.isFile())
      .map((entry) => readFileSync(join(entry.parentPath, entry.name), 'utf8'))
    const docker = await dockerClient()
    const images = await docker.listImages({ filters: { reference: ['botyard-cache'] } })
    const ours = images.filter(({ Labels }) => Labels['botyard.contents'].endsWith('keyed'))
    const inspected = await Promise.all(ours.map(({ Id }) => docker.getImage(Id).inspect()))
    expect(inspected).not.toEqual([])
    expect(JSON.stringify([run.stderr, stored, server.wire, inspected])).not.toContain(secret.slice(0, 9))
  })

  test('of 100 MB of output the model gets both ends, and memory stays put', async () => {
    const peaks = []
    const script = commands('true', 'echo first; yes "a line of output" | head -c 100000000; echo; echo last')
    const { start } = await cliWith((conversation) => {
      const status = process.platform === 'linux' ? readFileSync(`/proc/${child.pid}/status`, 'utf8') : 'VmHWM: 0'
      peaks.push(Number(/VmHWM:\s*(\d+)/.exec(status)[1]) * 1024)
      return script(conversation)
    })
    const { child, done } = start('run', 'Flood', '--bot', 'reading', '--json')
    const { result } = (await done).json()
    expect(result).toMatch(/^first\n.*characters left out.*\nlast\n$/s)
    expect(result.length).toBeLessThan(20_000)
    expect(peaks[2] - peaks[1]).toBeLessThan(100e6)
  })

  test('when the engine cannot mount an overlay, the bot works on a copy and the user is told', async () => {
    // The kernel takes a mount's options in one page, which this path overflows.
    const folder = join(scratchFolder(), ...Array(process.platform === 'linux' ? 39 : 1).fill('d'.repeat(100)))
    mkdirSync(folder, { recursive: true })
    writeFileSync(join(folder, 'a'), 'old')
    const { botyard, home } = await cliWith(commands('cat a; echo new >a'))
    const run = await botyard('run', 'Edit', '--bot', 'reading', '--folder', folder)
    expect(run.stdout).toBe('old\n')
    expect(run.stderr).toContain('The bot works on a copy of the folder')
    expect(readFileSync(join(folder, 'a'), 'utf8')).toBe('old')
    expect(await leftovers(home)).toEqual([])
  })

  test.each(['read-only', 'read-write'])('a failed %s mount ends the run before any model call', async (access) => {
    const folder = scratchFolder({ a: '' })
    const files = tool('slow', `install_commands: ['echo waiting-$((1+1)); sleep 2 # ${crypto.randomUUID()}']`)
    const { start, server, home } = await cliWith(commands(), { files })
    const { output, done } = start(
      'run',
      'Go',
      '--bot',
      'reading',
      '--access',
      access,
      '--folder',
      folder,
      '--tool',
      'slow',
    )
    await vi.waitFor(() => expect(output.stderr).toContain('waiting-2'), 50_000)
    rmSync(folder, { recursive: true })
    expect(await done).toMatchObject({ status: 1, stderr: expect.stringContaining('is no longer there') })
    expect(server.requests).toEqual([])
    expect(existsSync(folder)).toBe(false)
    expect(await leftovers(home)).toEqual([])
  })

  test('tool verify marks each command, installs once, and installs again on --rebuild', async () => {
    const name = `whole${crypto.randomUUID().slice(0, 8)}`
    const lists = `install_commands: [touch /${name}]\nverify_commands: [test -f /${name}]\nsetup_commands: [cat /opt/note]
files_to_copy: [{ src: note, dest: /opt/note }]\nuninstall_commands: [rm /${name}]`
    const { botyard, home } = await cliWith(commands(), { files: { ...tool(name, lists), 'tools/note': 'hello' } })
    const later = `✓ verify: test -f /${name}\n✓ files: copy note to /opt/note\n✓ setup: cat /opt/note\n✓ uninstall: rm /${name}\n${name} works.\n`
    expect((await botyard('tool', 'verify', name)).stdout).toBe(`✓ install: touch /${name}\n${later}`)
    expect((await botyard('tool', 'verify', name)).stdout).toBe(`✓ install: ${name} is already installed\n${later}`)
    expect((await botyard('tool', 'verify', name, '--rebuild')).stdout).toBe(`✓ install: touch /${name}\n${later}`)

    const listed = (await botyard('images', 'list', '--json')).json()
    expect(listed.filter(({ tools }) => tools.includes(name))).toEqual([
      { base: expect.any(String), tools: [name], bytes: expect.any(Number), lastUsedAt: expect.any(Number) },
    ])
    expect(await leftovers(home)).toEqual([])
  })

  test('tool verify fails at the command that does', async () => {
    const { botyard } = await cliWith(commands(), { files: tool('bad', 'setup_commands: [true, false, echo never]') })
    expect(await botyard('tool', 'verify', 'bad')).toMatchObject({
      status: 1,
      stdout: '✓ setup: true\n✗ setup: false\n',
      stderr: expect.stringContaining('setup_commands[1]'),
    })
  })
})
