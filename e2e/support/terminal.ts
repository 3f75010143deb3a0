import type { Page } from 'playwright/test'

/** xterm draws only the rows in view, so this pages through them as a reader would. Wrapped lines stay broken. */
export async function readTerminal(page: Page) {
  await page.getByRole('tab', { name: 'Terminal' }).click()
  const terminal = page.getByRole('region', { name: 'Terminal' })
  async function turnPage(key: string) {
    await terminal.getByRole('textbox').press(key)
    await page.evaluate(() => new Promise((drawn) => requestAnimationFrame(() => requestAnimationFrame(drawn))))
    return (await terminal.locator('.xterm-rows > div').allTextContents()).join('\n').replaceAll('\u00a0', ' ')
  }
  async function pagesTowards(key: string) {
    const pages = [await turnPage('Shift')]
    for (let next = await turnPage(key); next !== pages.at(-1); next = await turnPage(key)) pages.push(next)
    return pages
  }
  await pagesTowards('Shift+PageUp')
  return (await pagesTowards('Shift+PageDown')).join('\n')
}
