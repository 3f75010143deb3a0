import { readFile } from 'node:fs/promises'
import type Docker from 'dockerode'
import type { SandboxSpec, Watch } from '../../agent/environment.ts'
import { BotyardError, InputError } from '../../contract/errors.ts'
import { packagePath } from '../../platform/package-path.ts'
import { CACHE_REPOSITORY, cacheTag, CONTENTS_LABEL, type Image } from './cached-images.ts'
import { ifFound } from './failures.ts'
import { InstallAccess } from './install-access.ts'

async function defaultImage({ baseImage }: SandboxSpec): Promise<{ name: string; dockerfile: string }> {
  const dockerfile = await readFile(packagePath('resources', 'sandbox', 'Dockerfile'), 'utf8')
  return { name: `${CACHE_REPOSITORY}:${cacheTag(dockerfile, baseImage)}`, dockerfile }
}

/** The image that tools are installed on, if the engine has it. */
export async function findBaseImage(docker: Docker, spec: SandboxSpec): Promise<Image | undefined> {
  return ifFound(docker.getImage(spec.image ?? (await defaultImage(spec)).name).inspect())
}

interface BuildMessage {
  stream?: string
  status?: string
  id?: string
  progressDetail?: { current?: number; total?: number }
  errorDetail?: { message?: string }
  /** Podman sends only this. */
  error?: string
}

export async function buildBaseImage(docker: Docker, spec: SandboxSpec, { progress, signal }: Watch): Promise<Image> {
  if (spec.image) {
    const hint = `Check its name, or fetch it first: docker pull ${spec.image}`
    throw new InputError('unknown-image', `Docker has no image "${spec.image}".`, hint)
  }
  const access = await InstallAccess.for(spec, progress)
  const masked = access.masking(progress)
  const finish = progress.begin({ stage: 'image', label: 'Build the sandbox image (first use only)' })
  const { name, dockerfile } = await defaultImage(spec)

  const stream = await docker.buildImage(access.archive({ Dockerfile: dockerfile }), {
    t: name,
    buildargs: { BASE_IMAGE: spec.baseImage, ...access.proxyVariables },
    labels: { [CONTENTS_LABEL]: `Default image on ${spec.baseImage}` },
    networkmode: spec.installNetwork === 'host' ? 'host' : undefined,
    forcerm: true,
    abortSignal: signal,
  })
  let failure: string | undefined
  await new Promise((resolve) => {
    docker.modem.followProgress(stream, resolve, (message: BuildMessage) => {
      failure ??= errorIn(message)
      masked.output(describe(message))
    })
  })
  signal.throwIfAborted()

  const image = await findBaseImage(docker, spec)
  finish(image ? 'ok' : 'failed')
  if (image) return image
  const hint = `It needs the network once, to fetch ${spec.baseImage} and packages. Check your connection. Under [sandbox] in config.toml, you can also set install_network = "host", or name a local image.`
  const message = `The sandbox image could not be built: ${failure ?? 'Docker gave no reason'}`
  throw new BotyardError('image-build-failed', message, hint)
}

const errorIn = ({ errorDetail, error }: BuildMessage) => errorDetail?.message ?? error

export function describe(message: BuildMessage): string {
  const { stream, status, id, progressDetail: { current, total } = {} } = message
  if (stream) return stream
  if (current) return `${id}: ${status}${total ? ` ${Math.floor((100 * current) / total)}%` : ''}\x1b[K\r`
  const line = errorIn(message) ?? [id, status].filter(Boolean).join(': ')
  return line && `${line}\x1b[K\n`
}
