import type { RunSetup } from '../contract/run-events.ts'
import { toolName } from '../tools/tool-needs.ts'
import type { AdmittedRun } from './admission.ts'

/** What a run's log records of its settings. */
export function setupOf(admitted: AdmittedRun): RunSetup {
  const { request, settings, tools, config } = admitted.plan
  const { name: botName, model = '', folder, access, network } = settings
  return {
    ...{ request, botName, model, folder, access, network },
    service: admitted.model.service,
    secrets: secretsOf(admitted),
    tools: tools.map(toolName),
    askBeforeCommands: settings.ask_before_commands ?? false,
    maxIterations: settings.max_tool_iterations,
    timeoutSeconds: settings.timeout_seconds,
    maxTokens: settings.max_total_tokens,
    maxCost: settings.max_cost_usd,
    maxWriteMb: config.sandbox.max_write_mb,
  }
}

function secretsOf(admitted: AdmittedRun): string[] {
  const bots = [admitted, ...admitted.specialists]
  const tools = bots.flatMap(({ plan }) => plan.tools)
  const all = [
    ...bots.flatMap(({ model }) =>
      model?.secrets.length ? `Your key for ${model.service ?? model.id}, to sign in there` : [],
    ),
    ...tools.flatMap((needs) =>
      Object.keys(needs.variables).map((name) => `${name}, for the tool "${toolName(needs)}"`),
    ),
    ...(admitted.plan.settings.allow_secrets_in ?? []).map((file) => `The keys in ${file}, which the model may read`),
  ]
  return [...new Set(all)]
}
