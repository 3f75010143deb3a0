import { join } from 'node:path'
import AxeBuilder from '@axe-core/playwright'
import { expect, type Page } from 'playwright/test'

const SIZES = { '': { width: 1360, height: 840 }, '-small': { width: 1024, height: 700 } }
const folder = process.env.BOTYARD_SCREENSHOTS

/**
 * For one state of each screen, tab and dialog. Fails on a serious accessibility finding, in light or dark. With
 * BOTYARD_SCREENSHOTS naming a folder, it also saves a picture of each, at the usual size and the smallest.
 */
export async function checkScreen(page: Page, name: string) {
  for (const colorScheme of ['dark', 'light'] as const) {
    await page.emulateMedia({ colorScheme, reducedMotion: 'reduce' })
    await expect(page.locator('.radix-themes').first()).toHaveClass(new RegExp(colorScheme))
    await page.evaluate(() =>
      Promise.allSettled(
        document
          .getAnimations()
          .filter((animation) => animation.effect.getTiming().iterations !== Infinity)
          .map(({ finished }) => finished),
      ),
    )
    expect(await seriousFindings(page), `${name}, ${colorScheme}`).toEqual([])
    if (!folder) continue
    for (const [suffix, size] of Object.entries(SIZES).reverse()) {
      await page.setViewportSize(size)
      await page.waitForTimeout(200)
      await page.screenshot({ path: join(folder, `${name}-${colorScheme}${suffix}.png`) })
    }
  }
}

/** For the other states of a screen, which only `npm run screenshots` checks and saves. */
export async function checkState(page: Page, name: string) {
  if (folder) await checkScreen(page, name)
}

async function seriousFindings(page: Page) {
  // The builder would send all of axe again, twice for each analysis.
  const axeSource = (await page.evaluate(() => 'axe' in window)) ? ';' : undefined
  const { violations } = await new AxeBuilder({ page, axeSource })
    .options({ resultTypes: ['violations'] })
    // Electron cannot open the blank page that the newer mode needs.
    .setLegacyMode()
    .analyze()
  return violations
    .filter(({ impact }) => impact === 'serious' || impact === 'critical')
    .flatMap(({ id, nodes }) => nodes.map(({ html, failureSummary }) => `${id}: ${html}\n${failureSummary}`))
}
