// What Settings shows and changes under [models].
import { modelConfigSchema, type Config, type ConfigEdit, type ModelConfig } from '../contract/config.ts'
import { BotyardError, InputError } from '../contract/errors.ts'
import type { ModelSummary } from '../contract/ipc/models.ts'
import { modelKey, splitModelId } from './choose-model.ts'
import { listedDetails } from './prices.ts'
import { endpointOf, settingsOf } from './resolve-provider.ts'

/** The default model, and each that the config has details of. */
export function modelSummaries(config: Config, defaultModel?: string): ModelSummary[] {
  const models = new Set([...(defaultModel ? [modelKey(defaultModel, config)] : []), ...Object.keys(config.models)])
  return [...models].map((model) => ({ model, own: config.models[model] ?? {}, listed: listedFor(model, config) }))
}

function listedFor(model: string, config: Config): ModelConfig {
  try {
    const { providerName, name } = splitModelId(model)
    const settings = settingsOf(providerName, config)
    const provider = { name: settings.name, protocol: settings.facts.protocol, ...endpointOf(settings) }
    return listedDetails({ provider, name })
  } catch (error) {
    // A provider that is not set up says so in its own row.
    if (error instanceof BotyardError) return {}
    throw error
  }
}

export function detailEdits(config: Config, model: string, details: ModelConfig): ConfigEdit[] {
  // This throws for a provider that does not exist.
  settingsOf(splitModelId(model).providerName, config)
  if (!modelConfigSchema.safeParse(details).success) {
    throw new InputError(
      'half-a-price',
      'A price needs both its input and its output.',
      'Fill in both, or empty all four.',
    )
  }
  const key = modelKey(model, config)
  const names = modelConfigSchema.keyof().options
  if (names.every((name) => details[name] === undefined)) return [{ path: ['models', key] }]
  const changed = names.filter((name) => details[name] !== config.models[key]?.[name])
  return changed.map((name) => ({ path: ['models', key, name], value: details[name] }))
}
