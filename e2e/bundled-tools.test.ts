import { readFileSync } from 'node:fs'
import { fileURLToPath } from 'node:url'
import { BrowsingBot } from 'botyard'
import { describe, expect, onTestFinished, test, vi } from 'vitest'
import { loadVips } from '../src-main/documents/open/vips.ts'
import { callOf, observationsOf, replies } from './support/calls.ts'
import { cliWith, commands } from './support/cli.ts'
import { COMPANY_HOST, NO_PROXIES, startCompanyNetwork } from './support/company-network.ts'
import { baseImage, installNetwork, skipDocker } from './support/docker.ts'
import { startListener } from './support/listener.ts'
import { sampleForm } from './support/sample-form.ts'
import { scratchFolder } from './support/scratch.ts'

const config = `[sandbox]\nkind = "docker"\nbase_image = "${baseImage}"\ninstall_network = "${installNetwork}"`

async function answer(tool: string, files, ...script: string[]) {
  const { botyard } = await cliWith(commands(...script), { files: { 'config.toml': config } })
  const flags = ['--bot', 'reading', '--model', 'openai/scripted', '--tool', tool, '--folder', scratchFolder(files)]
  const { stdout, stderr, status } = await botyard('run', 'Go', ...flags)
  expect(status, stderr.slice(-2000)).toBe(0)
  return stdout
}

describe.skipIf(skipDocker)('on the default image', { timeout: 420_000 }, () => {
  test('tesseract_ocr reads each page of a PDF', async () => {
    const makePdf = 'tesseract form.png one pdf && pdfunite one.pdf one.pdf "two pages.pdf"'
    const text = await answer(
      'tesseract_ocr',
      { 'form.png': readFileSync(sampleForm.image) },
      makePdf,
      'ocr "two pages.pdf"',
    )
    expect(text).toMatch(/48213.*next page.*48213/s)
  })

  test('cscope finds a caller', async () => {
    const files = { 'src/main.c': 'int helper(void)\n{\n  return 1;\n}\n\nint main(void)\n{\n  return helper();\n}\n' }
    expect(await answer('cscope', files, 'cscope -d -f /workdir/.cscope.out -L -3 helper')).toContain(
      'src/main.c main 8',
    )
  })

  test('office has its packages, and LibreOffice opens what the document tools wrote', async () => {
    const script = replies(
      callOf('write_document', { path: 'a.docx', markdown: '# Letter\n\n| Tea |\n|-|\n| green |' }),
      callOf('write_document', { path: 'b.xlsx', markdown: '| Price | Day |\n|-|-|\n| $1,200.50 | 3 March 2026 |' }),
      callOf('edit_workbook', { path: 'b.xlsx', cells: { A3: '=A2*2' } }),
      {
        command:
          'python3 -c "import pptx; pptx.Presentation().save(\'c.pptx\')" && soffice --headless --convert-to pdf a.docx b.xlsx c.pptx >/dev/null',
      },
      { command: 'pdftotext a.pdf - && pdftotext -layout b.pdf - && ls c.pdf' },
    )
    const { botyard } = await cliWith(script, { files: { 'config.toml': config } })
    const { stdout, stderr, status } = await botyard(
      'run',
      'Go',
      '--bot',
      'reading',
      '--model',
      'openai/scripted',
      '--tool',
      'office',
      '--folder',
      scratchFolder(),
    )
    expect(status, stderr.slice(-2000)).toBe(0)
    expect(stdout).toMatch(/Letter\s+Tea\s+green.*\$1,200\.50\s+2026-03-03\s+\$2,401\.00.*c\.pdf/s)
  })

  test('the Browsing bot reads a scripted page, fills in a form and sees a screenshot', async () => {
    const serve = 'python3 -m http.server 8000 -b 127.0.0.1 -d /site >/dev/null 2>&1 &'
    const script = replies(
      { command: `${serve} until curl -s 127.0.0.1:8000 >/dev/null; do sleep 0.1; done; browser click 1` },
      { command: 'browser open http://127.0.0.1:8000/ && browser screenshot /tmp/page.png' },
      callOf('view_image', { path: '/tmp/page.png' }),
      { command: 'browser type 2 Huge; browser click 9; browser type 4 x' },
      { command: "browser type 1 'Zoë K' && browser type 2 large && browser click 3 && browser click 4" },
      { command: 'browser back >/dev/null && browser click 5' },
      { command: 'browser open http://127.0.0.1:8000/gone; browser open http://127.0.0.1:8001/; env' },
    )
    const { botyard, server } = await cliWith(script, { files: { 'config.toml': config } })
    const site = fileURLToPath(new URL('support/site', import.meta.url))
    const flags = ['--model', 'openai/scripted', '--network', 'none', '--copy', `${site}:/site`]
    const { stderr, status } = await botyard('run', 'Order tea', '--bot', 'browsing', ...flags)
    expect(status, stderr.slice(-2000)).toBe(0)

    const [unopened, page, , mistakes, order, tab, failures] = observationsOf(server)
    expect(unopened).toContain('No page is open')
    expect(page).toMatch(/Page: Café.*# Menu\nTea costs 42\n.*\[1 text: Name = "Old"\].*\[4 button: Order\]/s)
    expect(page).not.toContain('Unseen')
    expect(mistakes).toMatch(/It has: Small \| Large.*no element 9.*is not a field/s)
    expect(order).toContain('Ordered: Zoë K, Large, on')
    expect(tab).toMatch(/accepted: "Leave\?".*Ordered: Tab/s)
    expect(failures).toMatch(/HTTP 404.*ERR_CONNECTION_REFUSED/s)
    expect(failures).not.toContain('API_KEY')

    const [jpeg] = server.requests.at(-1).messages.flatMap(({ pictures = [] }) => pictures)
    const [red, , blue] = (await loadVips()).Image.newFromBuffer(jpeg).getpoint(600, 500)
    expect(blue - red).toBeGreaterThan(200)
  })

  test('the library’s BrowsingBot reads a page on a host that it is allowed', async () => {
    const site = await startListener((_, response) => response.end('Open at nine'))
    onTestFinished(site.close)
    const { home, server } = await cliWith(commands(`browser open ${site.url}`), { files: { 'config.toml': config } })
    for (const [name, value] of Object.entries(server.env)) vi.stubEnv(name, value)
    const bot = new BrowsingBot({ home, model: 'openai/scripted', network: 'listed', allowHosts: [site.host] })
    expect(await bot.run('When does it open?')).toMatchObject({
      status: true,
      result: expect.stringContaining('Open at nine'),
    })
  })

  test('the browser reaches a listed host through the company’s proxy, and no other', async () => {
    const company = await startCompanyNetwork((_, response) => response.end('Staff menu'))
    const closed = await startListener()
    onTestFinished(company.close)
    onTestFinished(closed.close)
    const script = commands(`browser open https://${COMPANY_HOST}/`, `browser open ${closed.url}`)
    const files = { 'config.toml': `${config}\n[network]\nca_file = "${company.caFile}"` }
    const env = { ...NO_PROXIES, https_proxy: company.proxyUrl, http_proxy: company.proxyUrl }
    const { botyard, server } = await cliWith(script, { files, env })
    const flags = ['--model', 'openai/scripted', '--network', 'listed', '--allow-host', COMPANY_HOST]
    const { stderr, status } = await botyard('run', 'Look', '--bot', 'browsing', ...flags)
    expect(status, stderr.slice(-2000)).toBe(0)
    const [listed, other] = observationsOf(server)
    expect(listed).toContain('Staff menu')
    expect(listed).not.toContain('was refused')
    expect(other).toContain(`the connection to ${closed.host} was refused`)
    expect(closed.connections).toBe(0)
  })
})
