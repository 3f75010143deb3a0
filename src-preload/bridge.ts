import { contextBridge, ipcRenderer } from 'electron'
import type { Bridge } from '../src-main/contract/ipc.ts'
import { CALL_CHANNEL, PUSH_CHANNEL } from '../src-main/contract/ipc/channels.ts'

const bridge: Bridge = {
  call: (method, input) => ipcRenderer.invoke(CALL_CHANNEL, method, input),
  listen(topic, listener) {
    // The event stays here: its sender would hand the page all of ipcRenderer.
    const relay = (_event: unknown, pushed: string, message: Parameters<typeof listener>[0]) => {
      if (pushed === topic) listener(message)
    }
    ipcRenderer.on(PUSH_CHANNEL, relay)
    return () => void ipcRenderer.off(PUSH_CHANNEL, relay)
  },
}

contextBridge.exposeInMainWorld('botyard', bridge)
