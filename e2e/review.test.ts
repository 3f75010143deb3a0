import { readdirSync, readFileSync, renameSync, rmSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { beforeAll, describe, expect, test, vi } from 'vitest'
import { cliWith, commands } from './support/cli.ts'
import { baseImage, dockerClient, ensureBaseImage, leftovers, skipDocker } from './support/docker.ts'
import { contentOf, scratchFolder } from './support/scratch.ts'

const original = { 'a.txt': 'one\n', 'gone.txt': 'two\n', 'd/inner.txt': 'three\n' }
const edit = 'echo more >>a.txt; rm gone.txt; mv d e; mkdir d; echo report >/outputs/report.md'
const changes = [
  { path: 'a.txt', change: 'modified' },
  { path: 'd/inner.txt', change: 'deleted', movedTo: 'e/inner.txt' },
  { path: 'e/inner.txt', change: 'added', movedFrom: 'd/inner.txt' },
  { path: 'gone.txt', change: 'deleted' },
]

for (const [name, sandbox] of [
  ['Docker', 'kind = "docker"'],
  ['Docker, copying the folder', 'kind = "docker"\noverlay = false'],
  ['the built-in sandbox', 'kind = "builtin"'],
]) {
  const inDocker = sandbox.includes('docker')
  describe.skipIf(inDocker && skipDocker)(`review in ${name}`, () => {
    if (inDocker) beforeAll(ensureBaseImage)
    const review = (folder: string) => ['--bot', 'writing', '--access', 'review', '--folder', folder, '--json']

    test('changes wait, apply, and undo; outputs are kept', async () => {
      const folder = scratchFolder(original)
      const { botyard } = await cliWith(commands(edit), { sandbox })
      const run = await botyard('run', 'Edit', ...review(folder))
      const { runId } = run.json()
      expect(run.stderr).toContain(`botyard runs apply ${runId}`)
      expect(contentOf(folder)).toEqual(original)
      expect((await botyard('runs', 'changes', runId, '--json')).json()).toEqual(changes)
      expect((await botyard('runs', 'diff', runId, 'a.txt')).stdout).toContain(' one\n+more\n')
      expect(readFileSync((await botyard('runs', 'outputs', runId)).stdout.trim(), 'utf8')).toBe('report\n')

      expect(await botyard('runs', 'apply', runId)).toMatchObject({ status: 0 })
      expect(contentOf(folder)).toEqual({ 'a.txt': 'one\nmore\n', 'e/inner.txt': 'three\n' })
      expect(await botyard('runs', 'undo', runId)).toMatchObject({ status: 0 })
      expect(contentOf(folder)).toEqual(original)
    })

    test('a file that the user changed during the run is left alone', async () => {
      const folder = scratchFolder(original)
      const { botyard } = await cliWith(
        (conversation) => {
          if (conversation.turn === 1) writeFileSync(join(folder, 'a.txt'), 'mine\n')
          return commands(edit)(conversation)
        },
        { sandbox },
      )
      const { runId } = (await botyard('run', 'Edit', ...review(folder))).json()
      expect(await botyard('runs', 'apply', runId)).toMatchObject({
        status: 1,
        stderr: expect.stringContaining('a.txt'),
      })
      expect(contentOf(folder)).toEqual({ 'a.txt': 'mine\n', 'e/inner.txt': 'three\n' })
    })

    test('so are the old files in a folder that the user moved in during the run', async () => {
      const folder = scratchFolder(original)
      const elsewhere = scratchFolder({ 'e/inner.txt': 'mine\n', 'photos/2020/old.txt': 'mine too\n' })
      const { botyard } = await cliWith(
        (conversation) => {
          if (conversation.turn === 1) {
            renameSync(join(elsewhere, 'e'), join(folder, 'e'))
            renameSync(join(elsewhere, 'photos'), join(folder, 'd/photos'))
          }
          return commands(edit)(conversation)
        },
        { sandbox },
      )
      const { runId } = (await botyard('run', 'Edit', ...review(folder))).json()
      const { stderr } = await botyard('runs', 'apply', runId)
      expect(contentOf(folder)).toEqual({
        'a.txt': 'one\nmore\n',
        'd/inner.txt': 'three\n',
        'e/inner.txt': 'mine\n',
        'd/photos/2020/old.txt': 'mine too\n',
      })
      expect(stderr).toContain('Skipped e/inner.txt: It was changed in the folder during the run.')
    })

    test('a follow-up has the conversation, and starts from the changes still under review', async () => {
      const folder = scratchFolder(original)
      const replies = [
        { command: edit },
        { text: 'Edited.' },
        { command: 'echo again >>a.txt; ls' },
        { text: 'Again.' },
      ]
      const { botyard, server } = await cliWith(({ turn }) => replies[turn], { sandbox })
      const first = (await botyard('run', 'Edit', ...review(folder))).json().runId
      await botyard('runs', 'discard', first, 'gone.txt')
      const second = (await botyard('run', 'More', ...review(folder), '--follows', first)).json().runId

      expect(server.requests[2].messages.map(({ text }) => text)).toEqual([
        'Edit',
        '',
        '[No output]',
        'Edited.',
        'More',
      ])
      expect(server.requests[3].lastObservation).toBe('a.txt\nd\ne\ngone.txt\n')
      expect((await botyard('runs', 'changes', first, '--json')).json()).toEqual([])
      await botyard('runs', 'apply', second)
      expect(contentOf(folder)).toEqual({
        'a.txt': 'one\nmore\nagain\n',
        'e/inner.txt': 'three\n',
        'gone.txt': 'two\n',
      })
    })

    if (name === 'Docker')
      test('after kill -9, the next start saves the work and clears up', async () => {
        const { start, botyard, home, server } = await cliWith(
          ({ turn }) => (turn === 0 ? { command: edit } : { hang: true }),
          { sandbox },
        )
        const { child, done } = start('run', 'Killed', ...review(scratchFolder(original)))
        await vi.waitFor(() => expect(server.requests).toHaveLength(2), 50_000)
        child.kill('SIGKILL')
        await done
        const [runId] = readdirSync(join(home, 'runs'))
        expect((await botyard('runs', 'changes', runId, '--json')).json()).toEqual(changes)
        expect(await leftovers(home)).toEqual([])
      })

    if (inDocker)
      test('what a dead process left without a run is removed too', async () => {
        const { botyard, home } = await cliWith(commands(), { sandbox })
        const docker = await dockerClient()
        const Labels = { 'botyard.workspace': home, 'botyard.owner': `${process.pid}-1` }
        await docker.createContainer({ Image: baseImage, Cmd: ['true'], Labels })
        await docker.createVolume({ Labels })
        expect(await leftovers(home)).toHaveLength(2)
        await botyard('doctor')
        expect(await leftovers(home)).toEqual([])
      })

    test('work that cannot be saved keeps its sandbox until it can', async () => {
      const folder = scratchFolder(original)
      let obstacle
      const { botyard, home } = await cliWith(
        (conversation) => {
          obstacle = join(home, 'runs', readdirSync(join(home, 'runs'))[0], 'changes')
          writeFileSync(obstacle, '')
          return commands(edit)(conversation)
        },
        { sandbox },
      )
      const { runId, error } = (await botyard('run', 'Edit', ...review(folder))).json()
      expect(error).toContain('could not be saved')
      expect((await botyard('runs', 'resume', runId)).stderr).toContain('still in its sandbox')
      rmSync(obstacle)
      expect((await botyard('runs', 'changes', runId, '--json')).json()).toEqual(changes)
      if (inDocker) expect(await leftovers(home)).toEqual([])
    })
  })
}
