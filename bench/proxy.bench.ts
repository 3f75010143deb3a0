import { readFileSync } from 'node:fs'
import { join } from 'node:path'
import { Readable } from 'node:stream'
import { expect, onTestFinished, test } from 'vitest'
import { cliWith, commands } from '../e2e/support/cli.ts'
import { baseImage, installNetwork } from '../e2e/support/docker.ts'
import { startListener } from '../e2e/support/listener.ts'
import { scratchFolder } from '../e2e/support/scratch.ts'
import { median, report } from './figures.ts'
import { PEAK_PROBE } from './form-cases.ts'

const MEGABYTE = Buffer.alloc(1e6, 'x')
const config = `[llm]\nmodel = "openai/scripted"\n[sandbox]\nbase_image = "${baseImage}"\ninstall_network = "${installNetwork}"\n`

test('a download through the proxy', async () => {
  const { url, host, close } = await startListener(({ url }, response) =>
    Readable.from(Array(Number(url.slice(1))).fill(MEGABYTE)).pipe(response),
  )
  onTestFinished(close)
  /** As a tunnel, which is how HTTPS goes. */
  async function download(megabytes: number, times: number, ...flags: string[]) {
    const probe = scratchFolder({ 'probe.cjs': PEAK_PROBE })
    const curl = `curl -sp -o /dev/null -w '%{size_download} %{speed_download}\\n' ${url}/${megabytes}`
    const options = { files: { 'config.toml': config }, env: { NODE_OPTIONS: `-r ${join(probe, 'probe.cjs')}` } }
    const { botyard } = await cliWith(commands(`for i in {1..${times}}; do ${curl}; done`), options)
    const { stdout } = await botyard('run', 'Go', '--bot', 'reading', '--sandbox', 'docker', ...flags)
    const rows = stdout
      .trim()
      .split('\n')
      .map((line) => line.split(' ').map(Number))
    expect(rows.map(([size]) => size)).toEqual(Array(times).fill(megabytes * 1e6))
    const peak = Number(readFileSync(join(probe, 'kilobytes'), 'utf8')) / 1024
    return { speed: median(rows.map(([, speed]) => speed)) / 1e6, peak }
  }
  const direct = await download(100, 5, '--network', 'host')
  const { speed } = await download(100, 5, '--allow-host', host)
  report({ name: '100 MB through the proxy', value: speed, atLeast: 50, unit: 'MB/s' })
  report({ name: 'The same with no proxy, on the network `host`', value: direct.speed, unit: 'MB/s' })
  const [few, many] = [await download(100, 1, '--allow-host', host), await download(2000, 1, '--allow-host', host)]
  report({ name: 'Peak memory, 2 GB against 100 MB', value: many.peak, baseline: few.peak, atMost: 1.2, unit: 'MB' })
})
