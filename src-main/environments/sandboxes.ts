import type { Environment, SandboxSpec } from '../agent/environment.ts'
import type { SandboxKind } from '../contract/settings.ts'

/** Picks and opens environments. Each kind's code loads only when it is used. */
export class Sandboxes {
  constructor(private readonly workspace: string) {}

  async open(spec: SandboxSpec): Promise<{ kind: SandboxKind; environment: Environment; description: string }> {
    const [{ connectDocker }, { DockerEnvironment }] = await Promise.all([
      import('./docker/connect.ts'),
      import('./docker/docker-environment.ts'),
    ])
    const environment = new DockerEnvironment(await connectDocker(), this.workspace, spec)
    return {
      kind: 'docker',
      environment,
      description: 'You work in a Linux container, without the rights to install system packages.',
    }
  }
}
