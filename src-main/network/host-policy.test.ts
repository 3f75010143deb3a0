// Nothing here connects: the policy only judges, and the resolver is ours.
import { expect, test, vi } from 'vitest'
import { hostText, parseHost } from '../contract/hosts.ts'
import { HostPolicy } from './host-policy.ts'

const PUBLIC = '93.184.216.34'
const names = { 'a.test': [PUBLIC], 'x.a.test': [PUBLIC], 'inside.test': ['10.0.0.5'], 'both.test': ['::1', PUBLIC] }

function policyOf(rules) {
  const resolve = vi.fn(async (name) => names[name] ?? rules.leadsTo ?? [])
  const policy = new HostPolicy({ web: false, hosts: [], resolve, ...rules })
  return { resolve, judge: (host: string) => policy.judge({ port: 443, ...parseHost(host) }) }
}

test.each([
  [' PyPI.org. ', 'pypi.org'],
  ['https://pypi.org/', 'pypi.org'],
  ['bücher.example:80', 'xn--bcher-kva.example:80'],
  ['0x7f.1:8080', '127.0.0.1:8080'],
  ['[0:0::1]', '[::1]'],
  ['*.example.org', '*.example.org'],
  ...['', '*', '*.org', 'a.org/path', 'a.org,b.org', 'me@a.org', 'a.org:0', 'a.org:70000', '10.0.0.0/8'].map((text) => [
    text,
  ]),
])('the entry "%s" is %s', (text, expected) => {
  expect(parseHost(text) && hostText(parseHost(text))).toBe(expected)
})

test('a list holds by name and port, and any other name is not even resolved', async () => {
  const { judge, resolve } = policyOf({ hosts: ['A.test:443', '*.b.test'], leadsTo: [PUBLIC] })
  for (const host of ['a.test', 'x.b.test:22']) expect(await judge(host)).toEqual({ addresses: [PUBLIC] })
  resolve.mockClear()
  for (const host of ['a.test:80', 'x.a.test', 'b.test', 'xb.test', 'a.test.evil.test', PUBLIC])
    expect(await judge(host), host).toEqual({ refusal: 'It is not on the bot’s list of hosts.' })
  expect(resolve).not.toHaveBeenCalled()
})

test.each([
  ...['127.0.0.1', '127.9.9.9', '0.0.0.0', '10.1.2.3', '172.16.0.1', '192.168.1.1', '100.64.0.1', '169.254.1.1'],
  ...[
    '::1',
    '::',
    'fe80::1',
    'fd00::1',
    '::ffff:127.0.0.1',
    '::7f00:1',
    '64:ff9b::a00:1',
    '2002:7f00:1::',
    '224.0.0.1',
  ],
])('%s is refused, by itself and behind a name', async (address) => {
  const { judge } = policyOf({ web: true, hosts: ['listed.test'], leadsTo: [address] })
  for (const host of ['listed.test', 'any.test', address.includes(':') ? `[${address}]` : address])
    expect((await judge(host)).refusal, host).toMatch(/is a (private|loopback|link-local) address/)
})

test('only that very address on the list opens a private one', async () => {
  const { judge } = policyOf({ hosts: ['inside.test', 'both.test', '10.0.0.5:443'] })
  expect(await judge('inside.test')).toEqual({ addresses: ['10.0.0.5'] })
  expect(await judge('inside.test:22')).toHaveProperty('refusal')
  expect(await judge('both.test')).toEqual({ addresses: [PUBLIC] })
})

test('each new host is asked about once, a private address by itself, and a link-local one never', async () => {
  const ask = vi.fn(async ({ entry }) => entry !== 'x.a.test')
  const { judge } = policyOf({ ask })
  const verdicts = await Promise.all(['a.test', 'a.test:80', 'x.a.test', 'x.a.test', '169.254.1.1'].map(judge))
  expect(verdicts.map((verdict) => 'addresses' in verdict)).toEqual([true, true, false, false, false])
  expect(await judge('inside.test')).toEqual({ addresses: ['10.0.0.5'] })
  expect(ask.mock.calls.flat()).toEqual([
    ...[{ entry: 'a.test' }, { entry: 'x.a.test' }, { entry: 'inside.test' }],
    { entry: '10.0.0.5:443', place: 'your local network', name: 'inside.test' },
  ])
})
