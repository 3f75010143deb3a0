import { randomUUID } from 'node:crypto'
import type Docker from 'dockerode'
import { OUTPUTS_FOLDER, type SandboxSpec, type StartOptions, type Watch } from '../../agent/environment.ts'
import { runToolCommands, tellInstalled, type CommandList } from '../../agent/tool-commands.ts'
import { quote } from '../../platform/escape.ts'
import type { User } from '../copy/archive.ts'
import { readExports, runOwnCommand } from '../shell/own-commands.ts'
import { buildBaseImage, findBaseImage } from './base-image.ts'
import {
  CACHE_REPOSITORY,
  cacheTag,
  CONTENTS_LABEL,
  CONTENTS_SEPARATOR,
  markUsed,
  type Image,
} from './cached-images.ts'
import type { EngineFacts } from './client.ts'
import { Container, label, labelsFor } from './container.ts'
import { ifFound } from './failures.ts'
import { LAYERS } from './folder-mount.ts'
import { InstallAccess } from './install-access.ts'

/** Where an install list ended, so that its verify list carries on from there. */
const DIRECTORY_LABEL = 'botyard.directory'

/** An image is a chain of cached layers: each tool's install list, its verify list, and last the hand-over to the user. */
type Layer = CommandList | { stage: 'hand-over'; commands: string[] }

export interface ImageRequest {
  docker: Docker
  facts: EngineFacts
  workspace: string
  spec: SandboxSpec
  user: User
}

function layersOf({ spec, user: { uid, gid } }: ImageRequest): Layer[] {
  const handOver = [
    `mkdir -p /root /workdir ${OUTPUTS_FOLDER} ${LAYERS}/upper ${LAYERS}/work`,
    `chown -hR ${uid}:${gid} /root /workdir ${OUTPUTS_FOLDER} ${LAYERS}/upper`,
    // The folder alone, so that the hosts file in it can be replaced.
    `chown ${uid} /etc`,
    // git, ssh and others refuse to work for an id that has no name.
    `{ id ${uid} || echo 'bot:x:${uid}:${gid}::/root:/bin/bash' >>/etc/passwd; }`,
  ]
  const lists = spec.installations.flatMap(({ tool, install, verify }): CommandList[] => [
    { tool, stage: 'install', commands: install },
    { tool, stage: 'verify', commands: verify },
  ])
  return [
    ...lists.filter(({ commands }) => commands.length > 0),
    { stage: 'hand-over', commands: [handOver.join(' && ')] },
  ]
}

const tagOf = (parent: Image, { stage, commands }: Layer) => cacheTag(parent.Id, stage, commands)
const findLayer = (docker: Docker, tag: string) => ifFound(docker.getImage(`${CACHE_REPOSITORY}:${tag}`).inspect())

/** The finished image's id, if nothing has to be built or installed. */
export async function cachedImage(request: ImageRequest): Promise<string | undefined> {
  let image = await findBaseImage(request.docker, request.spec)
  for (const layer of layersOf(request)) image &&= await findLayer(request.docker, tagOf(image, layer))
  return image?.Id
}

/** Builds what the cache lacks, and resolves to the finished image's id. */
export async function ensureImage(request: ImageRequest, watch: StartOptions): Promise<string> {
  const { docker, spec } = request
  let image = (await findBaseImage(docker, spec)) ?? (await buildBaseImage(docker, spec, watch))
  const chain = [image]
  for (const layer of layersOf(request)) {
    const cached = await findLayer(docker, tagOf(image, layer))
    if (cached && layer.stage === 'install') tellInstalled(layer.tool, watch)
    if (cached && layer.stage === 'verify' && watch.verifyAgain) await tryOn(request, image, layer, watch)
    image = cached ?? (await buildLayer(request, image, layer, watch))
    chain.push(image)
  }
  await Promise.all(chain.map((used) => markUsed(request.docker, used)))
  return image.Id
}

/** Runs a list as an install would, and keeps nothing of it. */
export function tryOn(request: ImageRequest, image: Image, list: CommandList, watch: Watch): Promise<void> {
  return afterRunning(request, image, list, watch, () => Promise.resolve())
}

async function buildLayer(request: ImageRequest, parent: Image, layer: Layer, watch: Watch): Promise<Image> {
  const { docker, spec } = request
  const tag = tagOf(parent, layer)
  const inherited = labelsOf(parent)[CONTENTS_LABEL] ?? spec.image ?? ''
  const addsTool = layer.stage !== 'hand-over' && !followsInstall(spec, layer)
  const contents = addsTool ? `${inherited}${CONTENTS_SEPARATOR}${layer.tool}` : inherited

  await afterRunning(request, parent, layer, watch, async ({ api, shell }, access) => {
    const exported = await readExports(shell, watch.signal)
    const unowned = Object.fromEntries(Object.values(label).map((name) => [name, '']))
    await commit(request, api, tag, {
      Env: exported.variables.filter((variable) => !access?.isLent(variable)),
      Labels: { ...unowned, [CONTENTS_LABEL]: contents, [DIRECTORY_LABEL]: exported.directory },
    })
  })
  return docker.getImage(`${CACHE_REPOSITORY}:${tag}`).inspect()
}

async function commit(
  { docker, facts }: ImageRequest,
  container: Docker.Container,
  tag: string,
  settings: Pick<Docker.ContainerCreateOptions, 'Env' | 'Labels'>,
): Promise<void> {
  const save = ({ id }: Docker.Container, name?: object) =>
    container.commit({ _query: { container: id, ...name }, _body: settings }) as Promise<{ Id: string }>
  const name = { repo: CACHE_REPOSITORY, tag }
  if (facts.product === 'Docker') return void (await save(container, name))

  // Podman ignores the settings of a commit, and keeps those of the container. This one never runs.
  const { Id } = await save(container)
  const carrier = await docker.createContainer({ Image: Id, NetworkDisabled: true, ...settings })
  await save(carrier, name).finally(() => carrier.remove({ v: true }))
}

const labelsOf = (image: Image) => (image.Config.Labels as Record<string, string> | null) ?? {}

function followsInstall({ installations }: SandboxSpec, list: CommandList): boolean {
  return list.stage === 'verify' && installations.some(({ tool, install }) => tool === list.tool && install.length > 0)
}

/** As root with the engine's default capabilities, and with nothing of the user's but their proxy and CA. */
async function afterRunning(
  { docker, workspace, spec }: ImageRequest,
  image: Image,
  layer: Layer,
  watch: Watch,
  then: (container: Container, access?: InstallAccess) => Promise<void>,
): Promise<void> {
  watch.signal.throwIfAborted()
  const access = layer.stage === 'hand-over' ? undefined : await InstallAccess.for(spec, watch.progress)
  const container = await Container.create(docker, {
    image: image.Id,
    user: '0:0',
    labels: labelsFor(workspace, randomUUID()),
    host: { NetworkMode: layer.stage === 'hand-over' ? 'none' : spec.installNetwork },
  })
  try {
    await container.start(watch.signal)
    const run = (command: string) => runOwnCommand(container.shell, command, watch.signal)
    if (layer.stage === 'hand-over') {
      for (const command of layer.commands) await run(command)
    } else {
      if (followsInstall(spec, layer)) await run(`cd ${quote(labelsOf(image)[DIRECTORY_LABEL] ?? '/')} || :`)
      if (access?.isNeeded) {
        await container.api.putArchive(access.archive(), { path: '/' })
        await run(access.enter)
      }
      const progress = access?.masking(watch.progress) ?? watch.progress
      await runToolCommands(container.shell, layer, { ...watch, progress })
      if (access?.isNeeded) await run(access.leave)
    }
    await then(container, access)
  } finally {
    await container.remove()
  }
}
