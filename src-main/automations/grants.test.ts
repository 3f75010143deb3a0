import { expect, test } from 'vitest'
import { storedGrantsSchema } from './grants.ts'

test.each([
  ['a shell on this computer, with no sandbox', { kind: 'shell', sandbox: 'local' }],
  ['a shell on the SSH host bot@example.org:2222', { kind: 'shell', sandbox: 'ssh', host: 'bot@example.org:2222' }],
  ['a shell on the SSH host', { kind: 'shell', sandbox: 'ssh' }],
  ['the folder /data/the network', { kind: 'folder', path: '/data/the network' }],
  ['the folder C:\\Scans\nof May', { kind: 'folder', path: 'C:\\Scans\nof May' }],
  ['leave to change files directly', { kind: 'access', level: 'read-write' }],
  ['the network', { kind: 'network', mode: 'bridge' }],
  ["this computer's own network", { kind: 'network', mode: 'host' }],
  ['a copy of /data/the folder a', { kind: 'copy', path: '/data/the folder a' }],
  ['the external tool /tools/mail.yaml', { kind: 'external-tool', path: '/tools/mail.yaml' }],
  ['the secret MAIL_KEY for mail for all', { kind: 'secret', name: 'MAIL_KEY', tool: 'mail for all' }],
])('version 1’s "%s" becomes that one grant', (sentence, grant) => {
  expect(storedGrantsSchema.parse([sentence])).toEqual([grant])
})

test('a sentence that version 1 never wrote grants nothing, and a typed grant stays as it is', () => {
  const typed = { kind: 'access', level: 'auto-apply' }
  expect(storedGrantsSchema.parse(['everything', 'the network, please', typed])).toEqual([typed])
})
