import { createHash } from 'node:crypto'
import { finished } from 'node:stream/promises'
import { pack } from 'tar-stream'
import { expect, onTestFinished, test } from 'vitest'
import { cliWith } from './support/cli.ts'
import { dockerClient, skipDocker } from './support/docker.ts'

/** Loading is the one way to get an image that looks long unused. */
async function loadCachedImage(tool: string, created: string) {
  const layer = Buffer.alloc(1024)
  const rootfs = { type: 'layers', diff_ids: [`sha256:${createHash('sha256').update(layer).digest('hex')}`] }
  const config = { Labels: { 'botyard.contents': `base + ${tool}` } }
  const name = `botyard-cache:${tool}`
  const archive = pack()
  archive.entry({ name: 'layer.tar' }, layer)
  archive.entry(
    { name: 'config.json' },
    JSON.stringify({ created, os: 'linux', architecture: 'amd64', rootfs, config }),
  )
  archive.entry(
    { name: 'manifest.json' },
    JSON.stringify([{ Config: 'config.json', RepoTags: [name], Layers: ['layer.tar'] }]),
  )
  archive.finalize()
  const docker = await dockerClient()
  await finished((await docker.loadImage(archive)).resume())
  onTestFinished(() =>
    docker
      .getImage(name)
      .remove({ force: true })
      .catch(() => {}),
  )
  return name
}

test.skipIf(skipDocker)('images prune removes old images, and spares newer ones and those in use', async () => {
  await loadCachedImage('ancient', '1990-01-01T00:00:00Z')
  await loadCachedImage('recent', new Date().toISOString())
  const Image = await loadCachedImage('busy', '1990-01-01T00:00:00Z')
  const container = await (await dockerClient()).createContainer({ Image, Cmd: ['none'] })
  onTestFinished(() => container.remove())

  const { botyard } = await cliWith()
  expect((await botyard('images', 'prune', '--days', '10000', '--json')).json()).toMatchObject([{ tools: ['ancient'] }])
  const { stdout } = await botyard('images', 'list')
  expect(stdout).toMatch(/base +recent.*base +busy +0 MB +1990-01-01/s)
  expect(stdout).not.toContain('ancient')
})
