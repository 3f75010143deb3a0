import { BrowserWindow, ipcMain, type IpcMainInvokeEvent } from 'electron'
import { BotyardError, InputError, toProblem } from '../contract/errors.ts'
import { ipcTable, type IpcInput, type IpcMethod, type IpcOutput, type IpcPushes } from '../contract/ipc.ts'
import { CALL_CHANNEL, PUSH_CHANNEL } from '../contract/ipc/channels.ts'
import { APP_URL } from './app-protocol.ts'

/** A handler gets input that has been parsed, and the window that asked. What it throws reaches it as a Problem. */
export type Handlers<Area extends string = string> = {
  [Method in IpcMethod as Method extends `${Area}.${string}` ? Method : never]: (
    input: IpcInput<Method>,
    window: BrowserWindow,
  ) => IpcOutput<Method> | Promise<IpcOutput<Method>>
}

export function registerIpc(handlers: Handlers): void {
  ipcMain.handle(CALL_CHANNEL, async (event, method: unknown, input: unknown) => {
    try {
      const window = callerOf(event)
      if (!isMethod(method)) throw new InputError('unknown-method', `There is no method "${String(method)}".`)
      const handler = handlers[method] as (input: unknown, window: BrowserWindow) => unknown
      return { value: await handler(parseInput(method, input), window) }
    } catch (error) {
      return { problem: toProblem(error) }
    }
  })
}

export function push<Topic extends keyof IpcPushes>(topic: Topic, message: IpcPushes[Topic]): void {
  for (const { webContents } of BrowserWindow.getAllWindows()) {
    if (!webContents.isDestroyed() && !webContents.isCrashed()) webContents.send(PUSH_CHANNEL, topic, message)
  }
}

function callerOf({ sender, senderFrame }: IpcMainInvokeEvent): BrowserWindow {
  const window = BrowserWindow.fromWebContents(sender)
  if (window && senderFrame?.parent === null && senderFrame.url.startsWith(APP_URL)) return window
  throw new BotyardError('unknown-sender', "Only Botyard's own page may call the app.")
}

function isMethod(name: unknown): name is IpcMethod {
  return typeof name === 'string' && Object.hasOwn(ipcTable, name)
}

function parseInput(method: IpcMethod, input: unknown): unknown {
  const parsed = ipcTable[method].input.safeParse(input)
  if (parsed.success) return parsed.data
  const issues = parsed.error.issues.map(({ path, message }) => [...path, message].join(': '))
  throw new InputError('invalid-input', issues.join('\n'))
}
