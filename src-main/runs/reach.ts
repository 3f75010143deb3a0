import { dirname } from 'node:path'
import type { Config } from '../contract/config.ts'
import { isUnconfined, LOCAL_IN_WORDS, shellOn, sshAddress, type Unconfined } from '../contract/sandbox-kinds.ts'
import { isWithin } from '../platform/files.ts'
import type { Plan } from './plan.ts'

const APPLYING = 'leave to apply its changes without review'
const CHANGING_DIRECTLY = 'leave to change files directly'

/** What a run would reach that was not allowed. */
export function beyond(allowed: string[], reach: string[]): string[] {
  return reach.filter((part) => !allowed.includes(part) && !(part === APPLYING && allowed.includes(CHANGING_DIRECTLY)))
}

/** Schedules store these words, so a change to them would stop every schedule that has them. */
export function placeInWords(kind: Unconfined, { sandbox }: Config): string {
  return kind === 'local' ? LOCAL_IN_WORDS : `the SSH host ${sshAddress(sandbox.ssh) ?? ''}`.trim()
}

/** All that a run would get beyond an empty sandbox, in words that can be stored, compared and shown. */
export function reachOfRun(
  { sandbox, spec, copies, tools, allowedSecretFiles }: Plan,
  specialists: { plan: Plan }[],
  config: Config,
): string[] {
  const { mount, network } = spec
  const ofTools = [...tools, ...specialists.flatMap(({ plan }) => plan.tools)].flatMap((needs) => {
    const { definition, file } = needs.tool
    const outside = needs.copies.filter(({ hostPath }) => !isWithin(dirname(file), hostPath))
    return [
      ...(needs.host ? [`the external tool ${file}`] : []),
      ...Object.keys(needs.variables).map((name) => `the secret ${name} for ${definition.name}`),
      ...outside.map(({ hostPath }) => `a copy of ${hostPath}`),
    ]
  })
  return [
    ...new Set([
      ...(isUnconfined(sandbox) ? [shellOn(placeInWords(sandbox, config))] : []),
      ...(mount ? [`the folder ${mount.hostPath}`] : []),
      ...(mount?.access === 'auto-apply' ? [APPLYING] : []),
      ...(mount?.access === 'read-write' ? [CHANGING_DIRECTLY] : []),
      ...allowedSecretFiles.map((path) => `the secrets in ${path}`),
      ...(network === 'none' ? [] : ['the network']),
      ...(network === 'host' ? ["this computer's own network"] : []),
      ...copies.map(({ hostPath }) => `a copy of ${hostPath}`),
      ...ofTools,
    ]),
  ]
}
