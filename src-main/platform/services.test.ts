import { expect, test } from 'vitest'
import { Services } from './services.ts'

test('services close from the top down, past one that fails, and one that was never used is not built', async () => {
  const log = []
  const named = (name) => ({ close: () => log.push(name) })
  const services = new Services()
  services.add(named('bottom'))
  const middle = services.lazy(async () => named('middle'))
  services.lazy(async () => (log.push('built'), named('unused')))
  services.add({ close: () => Promise.reject(new Error('Stuck')) })
  services.add(named('top'))

  expect(await middle()).toBe(await middle())
  await expect(services.close()).rejects.toThrow('Stuck')
  expect(log).toEqual(['top', 'middle', 'bottom'])
})
