import type { Message } from '../agent/model.ts'

export const hasPictures = (messages: readonly Message[]) =>
  messages.some((message) => message.role === 'user' && message.pictures?.length)

export const base64Of = (jpeg: Uint8Array) => Buffer.from(jpeg).toString('base64')
export const dataUrlOf = (jpeg: Uint8Array) => `data:image/jpeg;base64,${base64Of(jpeg)}`
