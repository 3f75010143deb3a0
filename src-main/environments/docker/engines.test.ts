// What other engines than the one here send and show.
import { expect, test } from 'vitest'
import { describe as describeBuild } from './base-image.ts'
import { sandboxUser } from './container.ts'

test('a download keeps to one line, and an error is shown, with only the fields of current engines', () => {
  const tick = { id: 'a1', status: 'Downloading', progressDetail: { current: 5, total: 20 } }
  expect(describeBuild(tick)).toBe('a1: Downloading 25%\x1b[K\r')
  expect(describeBuild({ errorDetail: { message: 'No such image' } })).toMatch(/^No such image.*\n$/)
})

test.runIf(process.platform === 'linux')(
  'Docker Desktop for Linux runs the bot as the root that it maps to the user',
  async () => {
    expect(await sandboxUser({ isDesktop: true }, { hostPath: '/not/looked/at' })).toEqual({ uid: 0, gid: 0 })
  },
)
