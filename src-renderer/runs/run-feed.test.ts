import fc from 'fast-check'
import { expect, test } from 'vitest'
import { RunFeed } from './run-feed.ts'

function watch() {
  const seen = { terminal: '', state: undefined }
  const feed = new RunFeed({ onState: (state) => (seen.state = state), onTerminal: (text) => (seen.terminal += text) })
  return { feed, seen }
}

test('the terminal shows each character once, wherever the stored text ends', () => {
  fc.assert(
    fc.property(fc.array(fc.string()), fc.nat(), fc.nat(), (pieces, storedLength, earlyCount) => {
      const whole = pieces.join('')
      const updates = pieces.map((text, index) => ({
        kind: 'terminal',
        text,
        offset: pieces.slice(0, index).join('').length,
      }))
      const early = updates.splice(0, earlyCount % (pieces.length + 1))
      const { feed, seen } = watch()

      early.forEach((update) => feed.takeLive(update))
      feed.takeStored({ events: [], terminalOffset: 0, terminal: whole.slice(0, storedLength % (whole.length + 1)) })
      updates.forEach((update) => feed.takeLive(update))

      expect(seen.terminal).toBe(whole)
    }),
    { seed: 1 },
  )
})

test('events that arrive while the log is being read follow it, without repeats', () => {
  const [first, second, third] = [1, 2, 3].map((seq) => ({ type: 'notice', seq, at: 0, level: 'info', text: `${seq}` }))
  const { feed, seen } = watch()

  feed.takeLive({ kind: 'event', event: second })
  feed.takeLive({ kind: 'event', event: third })
  feed.takeStored({ events: [first, second], terminal: '', terminalOffset: 0 })

  expect(seen.state.steps.map((step) => step.text)).toEqual(['1', '2', '3'])
})
