import { expect, test } from 'vitest'
import { BLANK, parsePasted } from './paste.ts'

const server = '{ "command": "npx", "args": ["-y", "my files"] }'

test.each([
  `{ "mcpServers": { "files": ${server} }, "theme": "dark" }`,
  `{ "servers": { "files": ${server} }, "inputs": [] }`,
  `{ "mcp": { "servers": { "files": ${server} } } }`,
  `{ "files": ${server} },`,
  `"mcpServers": { "files": ${server} }`,
  `// From the README\n"files": ${server}, // the last`,
  `\`\`\`json\n{ "mcpServers": { /* mine */ "files": ${server}, } }\n\`\`\`\n`,
  `{ "name": "files", "command": "npx -y 'my files'" }`,
])('reads %s', (text) => {
  expect(parsePasted(text)).toEqual([{ ...BLANK, name: 'files', command: 'npx', args: ['-y', 'my files'] }])
})

test('keeps values and variables, and leaves placeholders to be filled in', () => {
  const env = { PORT: 80, HOME: '${env:HOME}', A: '<YOUR_TOKEN>', B: 'your-api-key' }
  const far = { type: 'http', url: 'https://a.example/mcp', headers: { Authorization: 'Bearer ${input:token}' } }
  const [near, remote] = parsePasted(JSON.stringify({ near: { command: 'C:\\Program Files\\x.exe', env }, far }))
  expect(near.command).toBe('C:\\Program Files\\x.exe')
  expect(near.env.map(({ value }) => value)).toEqual(['80', '${HOME}', undefined, undefined])
  expect(remote).toEqual({
    ...BLANK,
    name: 'far',
    transport: 'http',
    url: far.url,
    headers: [{ key: 'Authorization' }],
  })
})

test.each([
  ['{\n"a": {\n"command" "x" } }', /not JSON.*line 3/],
  ['npx -y server', /not JSON/],
  ['{ "mcpServers": {} }', /no server/],
  ['[]', /no server/],
  [`{ "a": ${server}, "b": {} }`, /"b" has neither/],
  ['{ "a": { "type": "sse", "url": "https://a.example/sse" } }', /older SSE/],
])('says what is wrong with %j', (text, message) => {
  expect(() => parsePasted(text)).toThrow(message)
})
