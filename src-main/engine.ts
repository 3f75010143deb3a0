import { join } from 'node:path'
import { Sandboxes } from './environments/sandboxes.ts'
import { Providers } from './models/providers.ts'
import { Services } from './platform/services.ts'
import type { Plan } from './runs/plan.ts'
import { Runs } from './runs/runs.ts'
import type { Supplier } from './runs/supplier.ts'
import { Workspace } from './workspace/workspace.ts'

export type Engine = ReturnType<typeof openEngine>

/** Builds the features, each after those that it uses. The window, the command line and the library all call this. */
export function openEngine(home?: string) {
  const services = new Services()
  const workspace = new Workspace(home)
  const providers = new Providers(workspace)
  const providerSetup = services.lazy(
    async () => new (await import('./models/provider-setup.ts')).ProviderSetup(workspace, providers),
  )
  const sandboxes = services.add(new Sandboxes(workspace))
  const forms = services.lazy(async () => new (await import('./forms/forms.ts')).Forms(workspace, providers))
  const documents = services.lazy(async () => {
    const { Documents } = await import('./documents/documents.ts')
    return new Documents(async (signal) => (await forms()).prepareOcr(signal))
  })
  const formStore = services.lazy(async () => {
    const { DocumentStore } = await import('./forms/inbox/store.ts')
    return DocumentStore.open(join(workspace.home, 'forms'), (path) => workspace.files.discard(path))
  })
  const mcp = services.lazy(async () => new (await import('./mcp/supplier.ts')).McpSupplier(workspace))
  const mcpSetup = services.lazy(
    async () => new (await import('./mcp/setup.ts')).McpSetup(workspace, (await mcp()).servers),
  )
  const workbench = services.lazy(
    async () => new (await import('./workbench/workbench.ts')).Workbench(workspace, sandboxes),
  )
  const runs = services.add(new Runs({ workspace, providers, sandboxes, forms, documents, suppliers }))
  const chats = services.lazy(async () => new (await import('./channels/chats.ts')).Chats(workspace, runs))
  const extensions = services.lazy(
    async () => new (await import('./extensions/extensions.ts')).Extensions(workspace, runs),
  )
  const automations = services.lazy(async () => {
    const { Automations } = await import('./automations/automations.ts')
    return new Automations({ workspace, runs, forms, documents: formStore, extensions })
  })
  const batches = services.lazy(async () => new (await import('./batches/batches.ts')).Batches(workspace, runs))
  const inbox = services.lazy(async () => new (await import('./forms/inbox/inbox.ts')).Inbox(await formStore(), forms))

  /** Only those that a run may need, so that a plain one loads none of their code. */
  function suppliers({ config, tools }: Plan): Promise<Supplier[]> {
    return Promise.all([
      ...(config.extensions.modules.length > 0 ? [extensions()] : []),
      ...(tools.some(({ tool }) => tool.definition.provides === 'schedule') ? [automations()] : []),
      // Once built, it must also see the last server go.
      ...(config.tools.mcp.servers.length > 0 || mcp.built ? [mcp()] : []),
    ])
  }

  return {
    ...{ workspace, providers, providerSetup, sandboxes, documents, forms, inbox, mcp, mcpSetup },
    ...{ runs, workbench, chats, extensions, automations, batches },
    /** Stops the runs that are going, and resolves when their sandboxes are gone. */
    close: () => services.close(),
  }
}

/** Each call of the library has an engine of its own, which is closed afterwards so that the program can end. */
export async function withEngine<Value>(home: string | undefined, work: (engine: Engine) => Promise<Value>) {
  const engine = openEngine(home)
  return work(engine).finally(engine.close)
}
