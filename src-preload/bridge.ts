import { contextBridge, ipcRenderer, webUtils } from 'electron'
import type { Bridge } from '../src-main/contract/ipc.ts'
import { CALL_CHANNEL, PUSH_CHANNEL } from '../src-main/contract/ipc/channels.ts'

const ADMIT_DROPPED = 'system.admitDropped'

const bridge: Bridge = {
  call(method, input) {
    if (typeof method === 'string' && method !== ADMIT_DROPPED) return ipcRenderer.invoke(CALL_CHANNEL, method, input)
    return Promise.resolve({ problem: { code: 'unknown-method', message: 'The page may not call this.' } })
  },
  listen(topic, listener) {
    // The event stays here: its sender would hand the page all of ipcRenderer.
    const relay = (_event: unknown, pushed: string, message: Parameters<typeof listener>[0]) => {
      if (pushed === topic) listener(message)
    }
    ipcRenderer.on(PUSH_CHANNEL, relay)
    return () => void ipcRenderer.off(PUSH_CHANNEL, relay)
  },
  // A file that the page made up has no path.
  admitDropped: (files) =>
    ipcRenderer.invoke(CALL_CHANNEL, ADMIT_DROPPED, {
      paths: files.map((file) => webUtils.getPathForFile(file)).filter(Boolean),
    }),
}

contextBridge.exposeInMainWorld('botyard', bridge)
