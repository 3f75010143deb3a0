import type { RunState } from '../contract/run-state.ts'
import { counted, formatSize } from './words.ts'

export interface ReceiptSection {
  title: string
  lines: string[]
}

const isHere = (service = '') => /^(localhost|127(\.\d+){3}|\[::1\])(:\d+)?$/.test(service)

/** Why the list of hosts may not be the whole story. */
function unrecorded({ setup, sandbox, steps }: RunState): string[] {
  const isOpen = setup?.network === 'bridge' || setup?.network === 'host'
  const installs = steps.some(
    (step) =>
      step.kind === 'preparation' &&
      ['image', 'install', 'verify'].includes(step.preparation.stage) &&
      step.status !== 'cached',
  )
  if (sandbox === undefined || sandbox === 'builtin') return []
  return [
    ...(sandbox !== 'docker' ? ['Botyard cannot see what was contacted from where this bot ran.'] : []),
    ...(sandbox === 'docker' && isOpen
      ? ['This bot had an open network, so the hosts that it contacted are not recorded.']
      : []),
    ...(sandbox === 'docker' && installs
      ? ['Installing tools used the network, before the folder or any secret was there.']
      : []),
  ]
}

/** What left the computer in one run. */
export function receiptOf(run: RunState): ReceiptSection[] {
  const { models, contacted, refused, outside, remote, secretsUsed, secretsWithheld } = run.receipt
  const toModels = models.map(({ model, service, requests, tokens, bytes, pictures }) => {
    const where = service ? (isHere(service) ? ` on this computer (${service})` : ` at ${service}`) : ''
    const amounts = [
      tokens > 0 && `${run.estimated ? 'about ' : ''}${counted(tokens, 'token')}`,
      bytes > 0 && `about ${formatSize(bytes)}`,
      pictures > 0 && counted(pictures, 'picture'),
    ]
    return `${model}${where}: ${[counted(requests, 'request'), ...amounts].filter(Boolean).join(', ')}`
  })
  const hosts = [
    ...contacted.map(
      ({ host, sent, received }) => `${host}: sent ${formatSize(sent)}, received ${formatSize(received)}`,
    ),
    ...unrecorded(run),
  ]
  const elsewhere = [
    ...(remote ? [`${remote}: the commands${run.setup?.folder ? ', and a copy of the folder' : ''}`] : []),
    ...outside.map(({ name, calls }) => `${name}: ${counted(calls, 'call')}. What it passed on is not recorded.`),
  ]
  const orNone = (lines: string[], none: string) => (lines.length > 0 ? lines : [none])
  return [
    { title: 'Sent to models', lines: orNone(toModels, 'Nothing') },
    { title: 'Hosts contacted', lines: orNone(hosts, 'None') },
    { title: 'Hosts refused', lines: refused.map(({ host, reason }) => `${host}: ${reason}`) },
    { title: 'Sent outside the sandbox', lines: elsewhere },
    { title: 'Secrets used', lines: orNone(secretsUsed, run.setup?.secrets ? 'None' : 'Not recorded') },
    {
      title: 'Secrets withheld',
      lines: secretsWithheld.map((source) => source.replace(/^./, (first) => first.toUpperCase())),
    },
  ].filter(({ lines }) => lines.length > 0)
}
