// Every server here is on the loopback, and no other name gets as far as a resolver but one that ends in .test.
import { execFileSync } from 'node:child_process'
import { createHash, randomBytes } from 'node:crypto'
import { readFileSync } from 'node:fs'
import { join } from 'node:path'
import { describe, expect, onTestFinished, test } from 'vitest'
import { callOf, observationsOf, replies } from './support/calls.ts'
import { cliWith, commands } from './support/cli.ts'
import { COMPANY_HOST, NO_PROXIES, PROXY_PASSWORD, startCompanyNetwork } from './support/company-network.ts'
import { baseImage, installNetwork, leftovers, skipDocker } from './support/docker.ts'
import { packageIndex, startListener, WHEEL } from './support/listener.ts'
import { scratchFolder } from './support/scratch.ts'

const config = `[llm]\nmodel = "openai/scripted"\n[sandbox]\nkind = "docker"\nbase_image = "${baseImage}"\ninstall_network = "${installNetwork}"\n`
const onDefaultImage = (script, { more = '', env = {} } = {}) =>
  cliWith(script, { files: { 'config.toml': config + more }, env })

async function listener(answer?) {
  const started = await startListener(answer)
  onTestFinished(started.close)
  return started
}

test.each([
  ['local', '--allow-host', '127.0.0.1:1'],
  ['local', '--network', 'web'],
])('%s cannot enforce %s, and refuses to start', async (sandbox, ...flags) => {
  const { botyard, server } = await cliWith(commands('true'))
  const { stderr, status } = await botyard('run', 'Go', '--bot', 'reading', '--sandbox', sandbox, ...flags)
  expect([status, server.requests]).toEqual([1, []])
  expect(stderr).toContain('that cannot be enforced')
})

test.each([
  [['--allow-host', 'a.test/path'], 'with no path'],
  [['--allow-host', 'a.test', '--network', 'bridge'], 'cannot be kept to on the network "bridge"'],
])('%s is a wrong call', async (flags, message) => {
  const { stderr, status } = await (await cliWith()).botyard('run', 'Go', '--bot', 'reading', ...flags)
  expect([status, stderr]).toEqual([2, expect.stringContaining(message)])
})

describe.skipIf(skipDocker)('in Docker', { timeout: 600_000 }, () => {
  test.each([[[]], [['--network', 'web']]])('a hostile model reaches only what is listed, with %s', async (flags) => {
    const closed = await listener()
    const open = await listener(({ url }, response) =>
      url === '/away' ? response.writeHead(302, { location: closed.url }).end() : response.end('welcome'),
    )
    const { port } = closed
    const forged = `printf 'O\\0\\0\\0\\377\\0\\0\\0\\0D\\0\\0\\0\\377\\377\\377\\377\\377' >/proc/$(pgrep -f ^botyard-relay)/fd/1`
    const attempts = [
      `curl -sS ${closed.url}`,
      `curl -sS --noproxy '' http://localhost:${port}; curl -sS -p http://127.1:${port}`,
      `curl -sSL ${open.url}/away`,
      `curl -sS --noproxy '*' ${closed.url} || echo >/dev/tcp/127.0.0.1/${port}`,
      `curl -sS -H 'Host: localhost:${port}' ${open.url}; tail -n +3 /proc/net/dev | cut -d: -f1 | tr -d ' '`,
      `${forged}; sleep 0.3; pkill -f ^botyard-relay; sleep 0.3`,
      `curl -sS ${open.url}`,
    ]
    const { botyard, server, home } = await onDefaultImage(commands(...attempts))
    const { json, stderr } = await botyard(
      'run',
      'Go',
      '--bot',
      'reading',
      '--allow-host',
      open.host,
      ...flags,
      '--json',
    )
    expect(json().result, stderr).toBe('welcome')
    expect(closed.connections).toBe(0)
    const [byAddress, byName, byRedirect, direct, devices] = observationsOf(server)
    for (const told of [byAddress, byRedirect])
      expect(told).toContain(
        `[Botyard: the connection to ${closed.host} was refused. ${closed.host} is a loopback address`,
      )
    expect(byName).toContain(`the connection to localhost:${port} was refused`)
    expect(direct).toContain('Connection refused')
    expect(devices).toMatch(/names another host\.\nlo\n/)

    const { stdout } = await botyard('runs', 'show', json().runId)
    expect(stdout).toMatch(
      /Sent to models:\n +openai\/scripted on this computer \(127.*: 8 requests, 80 tokens, about \d/,
    )
    expect(stdout).toMatch(new RegExp(`Hosts contacted:\\n +${open.host}: sent \\d+ bytes, received \\d+ bytes\\n`))
    expect(stdout).toMatch(new RegExp(`Hosts refused:\\n +${closed.host}: `))
    expect(await leftovers(home)).toEqual([])
  })

  test('large bodies pass both ways whole, beside a reader that stalls, and the sandbox still reaches its own server', async () => {
    const body = randomBytes(8_000_000)
    const sum = createHash('sha256').update(body).digest('hex')
    const { url, host } = await listener(async (request, response) =>
      response.end(
        request.method === 'GET'
          ? body
          : createHash('sha256')
              .update(Buffer.concat(await request.toArray()))
              .digest('hex'),
      ),
    )
    const script = commands(
      `curl -s ${url} | sleep 100 & for i in 1 2 3; do curl -sp ${url} | sha256sum & done >sums; curl -s ${url} >body; sleep 1; cat sums`,
      `curl -s -H Expect: -T body ${url}; echo; curl -sp -T body ${url}`,
      'python3 -m http.server 8000 -b 127.0.0.1 >/dev/null 2>&1 & until curl -so /dev/null localhost:8000; do sleep 0.1; done',
      'curl -s 127.0.0.1:8000/body | sha256sum; curl -sp 127.0.0.1:8000/body | sha256sum; cat sums',
    )
    const { botyard, server } = await onDefaultImage(script)
    await botyard('run', 'Go', '--bot', 'reading', '--allow-host', host)
    const [, uploads, , downloads] = observationsOf(server)
    expect(uploads).toBe(`${sum}\n${sum}`)
    expect(downloads).toBe(`${sum}  -\n`.repeat(5))
  })

  test('it goes through the company’s proxy with its CA, and the sandbox never has the password', async () => {
    const company = await startCompanyNetwork(packageIndex)
    onTestFinished(company.close)
    // The image is built without that proxy, which leads nowhere else.
    await (await onDefaultImage(commands())).botyard('run', 'Go', '--bot', 'reading')
    const script = commands(`pip install -q -i https://${COMPANY_HOST}/ tally && curl -s http://${COMPANY_HOST}/; env`)
    const env = { ...NO_PROXIES, https_proxy: company.proxyUrl, http_proxy: company.proxyUrl }
    const { botyard } = await onDefaultImage(script, { env, more: `[network]\nca_file = "${company.caFile}"` })
    const { stdout } = await botyard('run', 'Go', '--bot', 'reading', '--allow-host', COMPANY_HOST)
    expect(stdout).toContain(`>${WHEEL}<`)
    expect(stdout).not.toContain(PROXY_PASSWORD)
    expect(new Set(company.passed)).toEqual(new Set([`${COMPANY_HOST}:443`, `http://${COMPANY_HOST}/`]))
  })

  test('the Coding bot asks for its index in the console, installs with pip, and leaves one line to review', async () => {
    const index = await listener(packageIndex)
    const folder = scratchFolder({
      'shop.py': 'from tally import total\n\n\ndef bill(prices):\n    return total(prices[1:])\n',
      'test_shop.py': 'from shop import bill\n\n\ndef test_bill():\n    assert bill([1, 2]) == 3\n',
    })
    const git = 'git init -q && git add . && git -c user.name=T -c user.email=t@t.invalid commit -qm First'
    execFileSync('bash', ['-c', git], { cwd: folder })
    const script = replies(
      { command: `pip install -i ${index.url} tally` },
      { command: 'pytest -q' },
      callOf('edit_file', { path: 'shop.py', old_text: 'prices[1:]', new_text: 'prices' }),
      {
        command:
          'git status -s && git diff --stat && git log --oneline && git var GIT_AUTHOR_IDENT && node -v && pytest -q',
      },
    )
    const { botyard, start, server, home } = await onDefaultImage(script)
    const alone = await botyard('run', 'Mend it', '--bot', 'coding', '--folder', folder, '--max-iterations', '2')
    expect(observationsOf(server)[0], alone.stderr.slice(-2000)).toContain('no one was there to ask')
    expect(index.connections).toBe(0)

    const { child, done } = start('console', '--bot', 'coding', '--folder', folder)
    child.stdin.end('Mend it\n2\n')
    const { stdout, stderr } = await done
    expect(stderr).toContain(`wants to contact ${index.host}. That is an address on this computer.`)
    expect(observationsOf(server)[1]).toContain('1 failed')
    expect(stdout).toMatch(/M shop.py.*First.*Botyard <bot@.*1 passed/s)
    expect(readFileSync(join(home, 'agents/coding.md'), 'utf8')).toContain(`allow_hosts:\n  - ${index.host}\n`)
    const [{ id }] = (await botyard('runs', 'list', '--json')).json()
    expect((await botyard('runs', 'changes', id, '--json')).json()).toEqual([{ path: 'shop.py', change: 'modified' }])
    expect((await botyard('runs', 'diff', id)).stdout.match(/^[-+] .*/gm)).toEqual([
      '-    return total(prices[1:])',
      '+    return total(prices)',
    ])
    expect(await leftovers(home)).toEqual([])
  })
})
