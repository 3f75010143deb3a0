import { dirname } from 'node:path'
import type { Command } from 'commander'
import { modelOf } from '../common/bot-settings.ts'
import { kindOf } from '../common/sandbox-kinds.ts'
import type { Config } from '../contract/config.ts'
import { toProblem, type Problem } from '../contract/errors.ts'
import type { VaultState } from '../contract/ipc/settings.ts'
import type { Engine } from '../engine.ts'
import { extraCertificates, proxiesInUse, proxyHosts } from '../platform/network-settings.ts'
import { jsonCommand, type JsonFlag } from './options.ts'
import { print, printJson } from './output.ts'

interface Finding {
  name: string
  /** A warning limits what Botyard can do; a failure needs mending. */
  status: 'ok' | 'warning' | 'failed'
  code?: string
  message: string
  hint?: string
  details?: string
}

const marks = { ok: '✓', warning: '!', failed: '✗' }

export function addDoctorCommand(program: Command, engine: Engine): void {
  jsonCommand(
    program,
    'doctor',
    'check the workspace, the sandboxes, the OCR models, the vault, the proxy and the model',
  ).action(async ({ json }: JsonFlag) => {
    const findings = await examine(engine)
    if (json) printJson(findings)
    else
      for (const { name, status, message, hint, details } of findings)
        print(`${marks[status]} ${name}: ${[message, hint, details].filter(Boolean).join('\n  ')}`)
    process.exitCode = findings.some(({ status }) => status === 'failed') ? 1 : 0
  })
}

const failed = (name: string, problem: Problem): Finding => ({ name, status: 'failed', ...problem })

async function examine(engine: Engine): Promise<Finding[]> {
  const { workspace, sandboxes } = engine
  const findings: Finding[] = [{ name: 'Workspace', status: 'ok', message: workspace.home }]
  const loaded = await workspace
    .loadConfig()
    .catch((error: unknown) => void findings.push(failed('Config', toProblem(error))))
  for (const message of loaded?.warnings ?? []) findings.push({ name: 'Config', status: 'warning', message })
  for (const { problem } of (await workspace.bots()).broken) findings.push(failed('Bot', problem))
  for (const { problem } of (await workspace.tools()).broken) findings.push(failed('Tool', problem))

  const docker = await sandboxes.dockerState()
  const choice = loaded?.config.sandbox.kind ?? 'auto'
  const { kind } = await sandboxes.describe(choice, docker)
  if (docker.ready)
    findings.push({ name: docker.product, status: 'ok', message: `${docker.version} at ${docker.host}` })
  else findings.push({ name: 'Docker', status: kindOf(kind).usesDocker ? 'failed' : 'warning', ...docker.problem })
  if (!kindOf(kind).hasSystem) {
    const message = 'Runs use the built-in sandbox, which has no network and cannot install tools.'
    findings.push({ name: 'Sandbox', status: 'ok', message })
  }
  if (kindOf(kind).hasNoSandbox) {
    const message = 'Runs use this computer, with no sandbox: a bot can reach all your files and keys.'
    const hint = 'Set kind = "auto" under [sandbox] in config.toml, and name local only for the bots that need it.'
    findings.push({ name: 'Sandbox', status: 'warning', message, hint })
  }
  if (loaded) findings.push(...(await examineHosts(engine, loaded.config)))

  findings.push(...(await examineOcr(engine)))
  findings.push(examineVault(await (await workspace.vault()).state()))
  if (loaded)
    findings.push(await examineNetwork(loaded.config.network.ca_file), await examineModel(engine, loaded.config))
  return findings
}

/** Connects only to what the config names. One that is not the default limits Botyard, and does not break it. */
function examineHosts({ sandboxes }: Engine, { sandbox }: Config): Promise<Finding[]> {
  const isNamed = { ssh: sandbox.ssh.host !== undefined, kubernetes: Object.keys(sandbox.kubernetes).length > 0 }
  const { host } = kindOf(sandbox.kind)
  const kinds = (['ssh', 'kubernetes'] as const).filter((kind) => isNamed[kind] || kind === host)
  return Promise.all(
    kinds.map(async (kind): Promise<Finding> => {
      const name = kindOf(kind).label
      const state = await sandboxes.hostState(kind)
      if (state.ready) return { name, status: 'ok', message: state.detail }
      return { name, status: kind === host ? 'failed' : 'warning', ...state.problem }
    }),
  )
}

/** Downloads nothing. */
async function examineOcr(engine: Engine): Promise<Finding[]> {
  const { models, runtime } = await (await engine.forms()).ocrState()
  const found: Finding =
    'problem' in models
      ? { name: 'OCR models', status: 'warning', ...models.problem }
      : { name: 'OCR models', status: 'ok', message: `In ${dirname(models.detector)}. Print and handwriting are read.` }
  const name = 'OCR runtime'
  if (runtime === 'native') return [found, { name, status: 'ok', message: 'Native ONNX Runtime.' }]
  const message = 'WebAssembly, which is about four times as slow as the native one.'
  const hint =
    'Install Botyard again with ONNXRUNTIME_NODE_INSTALL=skip set. There is no native runtime for Intel Macs.'
  return [found, { name, status: 'warning', message, hint }]
}

function examineVault(state: VaultState): Finding {
  const name = 'Vault'
  if (state.kind === 'unusable') return failed(name, state.problem)
  if ('problem' in state) return { name, status: 'warning', ...state.problem }
  if (state.kind !== 'open') return { name, status: 'ok', message: 'Nothing is saved yet.' }
  const message =
    state.lock === 'keyring' ? "Open, with its key in this computer's keyring." : 'Open, by its passphrase.'
  return { name, status: 'ok', message }
}

async function examineNetwork(caFile?: string): Promise<Finding> {
  try {
    const hosts = proxyHosts(await proxiesInUse())
    const { length } = await extraCertificates(caFile)
    const route = hosts.length > 0 ? `Through the proxy ${hosts.join(' and ')}` : 'No proxy'
    const trust = length > 0 ? `, trusting ${length} extra certificate${length > 1 ? 's' : ''}` : ''
    return { name: 'Network', status: 'ok', message: `${route}${trust}.` }
  } catch (error) {
    return failed('Network', toProblem(error))
  }
}

async function examineModel({ extensions, providers }: Engine, config: Config): Promise<Finding> {
  const model = modelOf({}, config.llm)
  if (!model) {
    const hint = 'Pass --model to each run, or set provider and model under [llm] in config.toml.'
    return { name: 'Model', status: 'warning', message: 'No default is set.', hint }
  }
  try {
    const isSupplied = config.extensions.modules.length > 0 && (await (await extensions()).model(model))
    const endpoint = isSupplied ? 'an extension' : (await providers.choose(model, config, {})).endpoint
    return { name: 'Model', status: 'ok', message: `${model} at ${endpoint} (not contacted)` }
  } catch (error) {
    return failed('Model', toProblem(error))
  }
}
