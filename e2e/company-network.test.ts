import { randomUUID } from 'node:crypto'
import { join } from 'node:path'
import { expect, onTestFinished, test } from 'vitest'
import { commands, startCli } from './support/cli.ts'
import { COMPANY_HOST, NO_PROXIES, PROXY_PASSWORD, startCompanyNetwork } from './support/company-network.ts'
import { baseImage, skipDocker } from './support/docker.ts'
import { startModelServer } from './support/model-server.ts'
import { scratchFolder } from './support/scratch.ts'
import { filesHolding } from './support/settings-screen.ts'

const site = `https://${COMPANY_HOST}`
const tool = {
  name: 'company',
  tool_type: 'internal',
  usage_instructions_to_llm: 'None.',
  install_commands: [
    `rm -rf /tmp/* # ${randomUUID()}`,
    `curl -fsS ${site}/curl >/opt/fetched`,
    `sudo /usr/lib/apt/apt-helper download-file ${site}/apt /tmp/from-apt`,
    `pip index versions --disable-pip-version-check --index-url ${site}/pip thing`,
    'export MINE=kept COPY=$https_proxy; echo "Through $https_proxy"',
  ],
  verify_commands: [`curl -fsS http://${COMPANY_HOST}/verify`],
}

// Only on Linux does a container share this computer's loopback, where the proxy is.
test.skipIf(skipDocker || process.platform !== 'linux')(
  'a run calls its model and installs its tool through the proxy, and the sandbox keeps nothing of it',
  async () => {
    const search = `grep -rsl 'pr0xy[-]s3cret' /etc /root /run /tmp /opt /proc/[0-9]*/environ`
    const model = await startModelServer(
      commands(`cat /opt/fetched; env; ls /run /etc/sudoers.d; ${search} || echo CLEAN`),
    )
    const fetched = []
    const network = await startCompanyNetwork((request, response) => {
      if (request.method === 'POST') return model.answer(request, response)
      fetched.push(request.url)
      response.writeHead(200, { 'content-type': 'text/html' }).end('<a href="thing-1.0.tar.gz">thing-1.0.tar.gz</a>\n')
    })
    onTestFinished(() => (network.close(), model.close()))
    const home = scratchFolder({
      'config.toml': `[network]\nca_file = '${network.caFile}'\n[sandbox]\nkind = "docker"\nbase_image = "${baseImage}"\ninstall_network = "host"\n`,
      'company.yaml': JSON.stringify(tool),
    })
    const run = (env, ...args) =>
      startCli(['run', 'Look', '--bot', 'reading', '--folder', scratchFolder(), '--model', 'openai/m', ...args], {
        ...model.env,
        BOTYARD_HOME: home,
        ...env,
      }).done

    // The default image needs Debian's packages, which this proxy does not lead to.
    expect(await run({})).toMatchObject({ status: 0 })
    const behindProxy = {
      ...NO_PROXIES,
      HTTPS_PROXY: network.proxyUrl,
      HTTP_PROXY: network.proxyUrl,
      OPENAI_ENDPOINT: `${site}/v1`,
    }
    const { status, stdout, stderr } = await run(behindProxy, '--tool', join(home, 'company.yaml'))

    expect(status, stderr).toBe(0)
    expect(fetched).toEqual(['/curl', '/apt', '/pip/thing/', '/verify'])
    expect(stdout).toMatch(/thing-1.0[^]*MINE=kept[^]*CLEAN/)
    expect(stdout).not.toMatch(/proxy|botyard-access/i)
    expect(filesHolding(home, 'Through http://worker')).not.toEqual([])
    expect(filesHolding(home, PROXY_PASSWORD)).toEqual([])
  },
  600_000,
)
