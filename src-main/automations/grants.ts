import { dirname } from 'node:path'
import { isDeepStrictEqual } from 'node:util'
import { z } from 'zod'
import { matchesAny } from '../common/names.ts'
import { isUnconfined, kindOf, placeInWords } from '../common/sandbox-kinds.ts'
import { grantSchema, type Grant } from '../contract/automations.ts'
import { InputError } from '../contract/errors.ts'
import { isAddress, parseHost } from '../contract/hosts.ts'
import { isWithin } from '../platform/files.ts'
import type { AdmittedRun } from '../runs/admission.ts'

/** All that a run would get beyond an empty sandbox. */
export function grantsOf({ plan, specialists }: AdmittedRun): Grant[] {
  const { config, mount, copies } = plan
  const { sandbox, network, allow_hosts = [], allow_secrets_in = [], mcp_servers = [] } = plan.settings
  const grants: Grant[] = []
  if (isUnconfined(sandbox)) grants.push({ kind: 'shell', sandbox, host: kindOf(sandbox).address?.(config.sandbox) })
  else if (kindOf(sandbox).host || !kindOf(sandbox).isManaged) grants.push({ kind: 'environment', pattern: sandbox })
  if (mount) grants.push({ kind: 'folder', path: mount.hostPath })
  if (mount?.access === 'auto-apply' || mount?.access === 'read-write')
    grants.push({ kind: 'access', level: mount.access })
  for (const path of allow_secrets_in) grants.push({ kind: 'secrets-in', path })
  if (network === 'web') grants.push({ kind: 'network', mode: network })
  if (network === 'bridge' || network === 'host') grants.push({ kind: 'network', mode: 'bridge' })
  for (const host of allow_hosts) grants.push({ kind: 'host', host })
  if (network === 'host') grants.push({ kind: 'network', mode: network })
  // A child has no server that its parent lacks.
  for (const pattern of mcp_servers) grants.push({ kind: 'mcp-server', pattern })
  for (const { hostPath } of copies) grants.push({ kind: 'copy', path: hostPath })
  for (const { tool, host, variables, copies } of [{ plan }, ...specialists].flatMap(({ plan }) => plan.tools)) {
    if (host) grants.push({ kind: 'external-tool', path: tool.file })
    for (const name of Object.keys(variables)) grants.push({ kind: 'secret', name, tool: tool.definition.name })
    for (const { hostPath: path } of copies)
      if (!isWithin(dirname(tool.file), path)) grants.push({ kind: 'copy', path })
  }
  return grants.filter((grant, index) => !grants.slice(0, index).some((earlier) => covers(earlier, grant)))
}

function covers(given: Grant, needed: Grant): boolean {
  if (given.kind === 'access' && needed.kind === 'access' && given.level === 'read-write') return true
  if (given.kind === 'network' && needed.kind === 'network' && needed.mode === 'web') return true
  // A name on the list leads only to public addresses.
  if (given.kind === 'network' && needed.kind === 'host') return !isAddress(parseHost(needed.host)?.name ?? '')
  if (given.kind === 'shell' && needed.kind === 'shell')
    return given.sandbox === needed.sandbox && given.host === needed.host
  if (given.kind === needed.kind && 'pattern' in given && 'pattern' in needed)
    return matchesAny([given.pattern], needed.pattern)
  return isDeepStrictEqual(given, needed)
}

export function requireGrants(allowed: Grant[], run: AdmittedRun): void {
  const missing = grantsOf(run).filter((needed) => !allowed.some((given) => covers(given, needed)))
  if (missing.length === 0) return
  const message = `The bot would now get ${missing.map(inWords).join(', ')}, which this schedule was not given.`
  throw new InputError('schedule-outgrown', message, 'To allow that, edit and save the schedule, or make it again.')
}

function inWords(grant: Grant): string {
  switch (grant.kind) {
    case 'shell':
      return `a shell on ${placeInWords(grant.sandbox, grant.host)}`
    case 'environment':
      return `leave to run in the environment "${grant.pattern}"`
    case 'access':
      return `leave to ${grant.level === 'read-write' ? 'change files directly' : 'apply its changes without review'}`
    case 'network':
      return { web: 'the web', bridge: 'the network', host: "this computer's own network" }[grant.mode]
    case 'host':
      return `leave to contact ${grant.host}`
    case 'mcp-server':
      return grant.pattern === '*' ? 'every MCP server' : `the MCP server ${grant.pattern}`
    case 'secret':
      return `the secret ${grant.name} for ${grant.tool}`
    default: {
      const noun = {
        folder: 'the folder',
        'secrets-in': 'the secrets in',
        copy: 'a copy of',
        'external-tool': 'the external tool',
      }
      return `${noun[grant.kind]} ${grant.path}`
    }
  }
}

/** Version 1 of a schedule holds each grant as a sentence. */
const SENTENCES: [RegExp, Partial<Grant>][] = [
  [/^a shell on this computer, with no sandbox$/, { kind: 'shell', sandbox: 'local' }],
  [/^a shell on the SSH host(?: (?<host>.+))?$/s, { kind: 'shell', sandbox: 'ssh' }],
  [/^the folder (?<path>.+)$/s, { kind: 'folder' }],
  [/^leave to change files directly$/, { kind: 'access', level: 'read-write' }],
  [/^the network$/, { kind: 'network', mode: 'bridge' }],
  [/^this computer's own network$/, { kind: 'network', mode: 'host' }],
  [/^a copy of (?<path>.+)$/s, { kind: 'copy' }],
  [/^the external tool (?<path>.+)$/s, { kind: 'external-tool' }],
  [/^the secret (?<name>\w+) for (?<tool>.+)$/s, { kind: 'secret' }],
]

/** Any other sentence allowed nothing, and is left out. */
function fromSentence(text: string): object[] {
  return SENTENCES.flatMap(([pattern, grant]) =>
    pattern.test(text) ? { ...grant, ...pattern.exec(text)?.groups } : [],
  )
}

export const storedGrantsSchema = z.preprocess(
  (list) =>
    Array.isArray(list)
      ? list.flatMap((item: unknown) => (typeof item === 'string' ? fromSentence(item) : item))
      : list,
  z.array(grantSchema),
)

/** Version 1 let a schedule use whichever MCP servers and environment its bot named. */
export function withImpliedGrants(stored: unknown): unknown {
  const { version = 1, allowed } = Object(stored) as { version?: unknown; allowed?: unknown }
  if (version !== 1 || !Array.isArray(allowed)) return stored
  const implied = ['mcp-server', 'environment'].map((kind) => ({ kind, pattern: '*' }))
  return { ...(stored as object), allowed: [...(allowed as unknown[]), ...implied] }
}
