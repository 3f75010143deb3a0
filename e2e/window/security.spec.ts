import { once } from 'node:events'
import { createServer } from 'node:http'
import { join } from 'node:path'
import { expect, shareApp, test as base } from '../support/window.ts'

/** Stands for any web site, and records what reaches it. */
const test = base.extend({
  // eslint-disable-next-line no-empty-pattern -- Playwright reads a fixture's needs from this pattern.
  async site({}, use) {
    const requests = []
    const server = createServer((request, response) => {
      requests.push(request.url)
      response.end()
    }).listen(0, '127.0.0.1')
    await once(server, 'listening')
    await use({ url: `http://127.0.0.1:${server.address().port}/`, requests })
    server.close()
  },
})

const call = (page, method, input) => page.evaluate((args) => window.botyard.call(...args), [method, input])

test.describe(() => {
  const shared = shareApp()

  test('the page is isolated and sandboxed, and has only the bridge', async () => {
    const { app, page, workspace } = shared

    const main = await app.evaluate(({ app, BrowserWindow, session }) => ({
      preferences: BrowserWindow.getAllWindows()[0].webContents.getLastWebPreferences(),
      spellChecker: session.defaultSession.isSpellCheckerEnabled(),
      userData: app.getPath('userData'),
    }))

    expect(main).toMatchObject({
      preferences: { contextIsolation: true, sandbox: true, nodeIntegration: false, webSecurity: true },
      spellChecker: false,
      userData: join(workspace.home, 'window'),
    })
    expect(await page.evaluate(() => [typeof require, typeof process])).toEqual(['undefined', 'undefined'])
    expect(await page.evaluate(() => Object.keys(window.botyard))).toEqual(['call', 'listen', 'admitDropped'])
  })

  test('the policy stops inline scripts, remote images and fetches', async ({ site }) => {
    const { page } = shared

    await page.evaluate((url) => {
      window.violated = []
      document.addEventListener('securitypolicyviolation', (event) => window.violated.push(event.effectiveDirective))
      document.head.append(Object.assign(document.createElement('script'), { text: 'window.ran = true' }))
      new Image().src = url
      fetch(url).catch(() => {})
    }, site.url)

    await expect
      .poll(() => page.evaluate(() => window.violated.toSorted()))
      .toEqual(['connect-src', 'img-src', 'script-src-elem'])
    expect(await page.evaluate(() => window.ran)).toBeUndefined()
    expect(site.requests).toEqual([])
  })

  test("the window's session reaches no server, whatever the policy says", async ({ site }) => {
    const { app } = shared

    const fetching = app.evaluate(({ session }, url) => session.defaultSession.fetch(url), site.url)

    await expect(fetching).rejects.toThrow('ERR_BLOCKED_BY_CLIENT')
    expect(site.requests).toEqual([])
  })

  test('the page can name only picked folders and listed bots and tools', async () => {
    const { page, workspace } = shared
    await workspace.write('elsewhere/bot.md', 'Do it.')
    await workspace.write('elsewhere/tool.yaml', 'name: unlisted\nusage_instructions_to_llm: Use it.')
    const request = { bot: 'writing', task: 'Anything' }

    for (const [method, input, code] of [
      ['bots.run', { ...request, changes: { folder: workspace.folder } }, 'not-picked'],
      ['bots.run', { ...request, bot: join(workspace.home, 'elsewhere/bot.md') }, 'bot-not-listed'],
      [
        'bots.run',
        { ...request, changes: { tools: [join(workspace.home, 'elsewhere/tool.yaml')] } },
        'tool-not-listed',
      ],
      ['bots.run', { ...request, copy: [{ src: workspace.folder, dest: '/in' }] }, 'invalid-input'],
      ['bots.run', { ...request, changes: { copy: [{ src: workspace.folder, dest: '/in' }] } }, 'not-picked'],
      ['bots.run', { ...request, task: 7 }, 'invalid-input'],
      ['runs.read', { runId: '../elsewhere' }, 'invalid-input'],
      ['system.openLink', { url: `file://${workspace.folder}` }, 'invalid-input'],
      ['system.admitDropped', { paths: [workspace.folder] }, 'unknown-method'],
      ['constructor', undefined, 'unknown-method'],
    ]) {
      expect(await call(page, method, input)).toMatchObject({ problem: { code, message: expect.any(String) } })
    }
    expect(await call(page, 'runs.botNames')).toEqual({ value: [] })
  })
})

test('the page cannot navigate, open a window or get a permission', async ({ launch, site }) => {
  const { app, page } = await launch()
  expect(await page.evaluate((url) => window.open(url), site.url)).toBeNull()
  expect(await page.evaluate(() => Notification.requestPermission())).toBe('denied')

  const afterNavigating = await app.evaluate(
    ({ BrowserWindow }, url) =>
      new Promise((resolve) => {
        const { webContents } = BrowserWindow.getAllWindows()[0]
        webContents.once('will-frame-navigate', (event) => resolve({ prevented: event.defaultPrevented }))
        webContents.executeJavaScript(`location.href = ${JSON.stringify(url)}`)
      }),
    site.url,
  )

  expect(afterNavigating).toEqual({ prevented: true })
  expect(site.requests).toEqual([])
})

test('another page that holds the bridge is refused', async ({ launch }) => {
  const { app } = await launch()

  const answer = await app.evaluate(async ({ app, BrowserWindow }) => {
    const preload = `${app.getAppPath()}/out/preload/bridge.cjs`
    const other = new BrowserWindow({ show: false, webPreferences: { preload } })
    await other.loadURL('about:blank')
    return other.webContents.executeJavaScript('botyard.call("bots.list")')
  })

  expect(answer).toMatchObject({ problem: { code: 'unknown-sender' } })
})
