import type { Page } from 'playwright/test'
import { expect, openScreen, untilMenuIsGone } from './window.ts'

export const toolRow = (page: Page, name: string) =>
  page
    .getByRole('region', { name: 'Tools', exact: true })
    .getByRole('button')
    .filter({ has: page.getByText(name, { exact: true }) })

export async function openTool(page: Page, name: string) {
  await openScreen(page, 'Tools')
  await toolRow(page, name).click()
}

export const openTab = (page: Page, name: string) => page.getByRole('tab', { name }).click()
export const button = (page: Page, name: string) => page.getByRole('button', { name, exact: true })
export const field = (page: Page, name: string) => page.getByRole('textbox', { name, exact: true })
/** Monaco keeps two empty alerts of its own, outside the screen. */
export const alert = (page: Page) => page.getByRole('main').getByRole('alert')
export const yamlInput = (page: Page) => page.getByRole('textbox', { name: /^Tool definition/ })
export const verifiedBadge = (page: Page) => page.getByText('Verified', { exact: true })

export async function chooseAction(page: Page, name: string) {
  await button(page, 'More actions').click()
  await page.getByRole('menuitem', { name }).click()
  await untilMenuIsGone(page)
}

export function expectMarks(page: Page, ...marks: string[]) {
  const icons = page.getByRole('list', { name: 'Steps' }).getByRole('img')
  return expect.poll(() => icons.evaluateAll((all) => all.map((icon) => icon.ariaLabel))).toEqual(marks)
}
