import { InputError } from './contract/errors.ts'
import type { Destination } from './contract/ipc/models.ts'
import { splitModelId } from './models/choose-model.ts'
import { isLoopback } from './models/endpoints.ts'
import { endpointOf, settingsOf } from './models/resolve-provider.ts'
import { modelFor } from './runs/plan.ts'
import type { Workspace } from './workspace/workspace.ts'

/** Joins the providers in the config to their keys. */
export class Providers {
  constructor(private readonly workspace: Workspace) {}

  async destination(given?: string): Promise<Destination> {
    const config = await this.workspace.config()
    const model = given?.trim() || modelFor(config)
    if (!model) throw new InputError('no-model', 'No model is chosen.', 'Choose one, or set a default in Settings.')
    const { providerName, name } = splitModelId(model)
    const settings = settingsOf(providerName, config)
    const { endpoint } = endpointOf(settings)
    // A local Ollama passes these on to its makers' servers.
    if (settings.facts.protocol === 'ollama' && /[:-]cloud$/.test(name)) {
      return { model, provider: settings.name, host: 'ollama.com', local: false }
    }
    return { model, provider: settings.name, host: new URL(endpoint).host, local: isLoopback(endpoint) }
  }
}
