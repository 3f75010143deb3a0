import { join } from 'node:path'
import AxeBuilder from '@axe-core/playwright'
import { expect, type Page } from 'playwright/test'

const SIZES = { '': { width: 1360, height: 840 }, '-small': { width: 1024, height: 700 } }

/**
 * Fails on a serious accessibility finding, in light or dark. With BOTYARD_SCREENSHOTS naming a folder, it also saves
 * a picture of each, at the usual size and the smallest.
 */
export async function checkScreen(page: Page, name: string) {
  const folder = process.env.BOTYARD_SCREENSHOTS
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
    // Electron cannot open the blank page that the newer mode needs.
    const { violations } = await new AxeBuilder({ page }).setLegacyMode().analyze()
    const serious = violations
      .filter(({ impact }) => impact === 'serious' || impact === 'critical')
      .flatMap(({ id, nodes }) => nodes.map(({ html, failureSummary }) => `${id}: ${html}\n${failureSummary}`))
    expect(serious, `${name}, ${colorScheme}`).toEqual([])
    if (!folder) continue
    for (const [suffix, size] of Object.entries(SIZES).reverse()) {
      await page.setViewportSize(size)
      await page.waitForTimeout(200)
      await page.screenshot({ path: join(folder, `${name}-${colorScheme}${suffix}.png`) })
    }
  }
}
