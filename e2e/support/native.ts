// Playwright cannot reach native dialogs and menus, so these answer and choose as the user would.
import type { ElectronApplication, Locator } from 'playwright/test'

/** No paths means Cancel. */
export function answerOpenDialog(app: ElectronApplication, ...filePaths: string[]) {
  return app.evaluate(({ dialog }, filePaths) => {
    dialog.showOpenDialog = async () => ({ canceled: filePaths.length === 0, filePaths })
  }, filePaths)
}

export function answerSaveDialog(app: ElectronApplication, filePath: string) {
  return app.evaluate(({ dialog }, filePath) => {
    dialog.showSaveDialog = async () => ({ canceled: false, filePath })
  }, filePath)
}

/** Gives this answer to every question from now on. Resolves to a way to read what has been asked since. */
export async function answerQuestions(app: ElectronApplication, answer: 'yes' | 'cancel') {
  await app.evaluate(
    ({ dialog }, response) => {
      globalThis.asked = []
      dialog.showMessageBoxSync = (...args) => {
        const { message, detail } = args.at(-1)
        globalThis.asked.push(`${message}\n${detail}`)
        return response
      }
      dialog.showMessageBox = async (...args) => ({ response: dialog.showMessageBoxSync(...args) })
    },
    answer === 'yes' ? 0 : 1,
  )
  return () => app.evaluate(() => globalThis.asked as string[])
}

export function chooseMenuItem(app: ElectronApplication, label: string) {
  return app.evaluate(({ Menu }, label) => {
    const items = Menu.getApplicationMenu().items.flatMap(({ submenu }) => submenu?.items ?? [])
    items.find((item) => item.label === label).click()
  }, label)
}

/** A real drag from outside the window, so the files have paths. */
export async function dropOn(target: Locator, ...files: string[]) {
  await target.scrollIntoViewIfNeeded()
  const { x, y, width, height } = await target.boundingBox()
  const session = await target.page().context().newCDPSession(target.page())
  const drag = { x: x + width / 2, y: y + height / 2, data: { items: [], files, dragOperationsMask: 1 } }
  for (const type of ['dragEnter', 'dragOver', 'drop'] as const)
    await session.send('Input.dispatchDragEvent', { type, ...drag })
  await session.detach()
}
