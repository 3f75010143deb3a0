import { expect, test, vi } from 'vitest'

/** The calls that the page has made, each with the way to answer it. */
const calls: ((answer: unknown) => void)[] = []
const botyard = { call: () => new Promise((answer) => calls.push(answer)), listen: () => {} }
vi.stubGlobal('window', Object.assign(new EventTarget(), { botyard }))
const { invalidate, queryClient, refresh, sharedQuery } = await import('./queries.ts')

const settle = () => new Promise((resolve) => setTimeout(resolve))

async function answer(result: unknown) {
  calls.shift()?.(result)
  await settle()
}

test('a burst of pushes costs one more call, and the answer on its way is shown meanwhile', async () => {
  const { queryKey } = sharedQuery('runs.botNames', ['runs.changed'])
  for (let count = 0; count < 100; count++) invalidate('runs.changed')
  await settle()
  expect(calls).toHaveLength(1)
  await answer({ value: ['before'] })
  expect(queryClient.getQueryData(queryKey)).toEqual(['before'])
  expect(calls).toHaveLength(1)
  await answer({ value: ['after'] })
  expect(queryClient.getQueryData(queryKey)).toEqual(['after'])
  expect(calls).toHaveLength(0)
})

test('a refresh drops the answer that was asked for before it', async () => {
  const query = sharedQuery('models.default')
  const refreshed = refresh(query)
  await answer({ value: 'old' })
  expect(queryClient.getQueryData(query.queryKey)).toBeUndefined()
  await answer({ value: 'new' })
  await refreshed
  expect(queryClient.getQueryData(query.queryKey)).toBe('new')
})

test('a failure stays on show until the next answer has come', async () => {
  const { queryKey } = sharedQuery('settings.firstRunIsDismissed', ['config'])
  await answer({ problem: { code: 'broken', message: 'It is broken.' } })
  invalidate('config')
  await settle()
  expect(queryClient.getQueryState(queryKey)).toMatchObject({
    fetchStatus: 'fetching',
    error: { message: 'It is broken.' },
  })
  await answer({ value: true })
  expect(queryClient.getQueryState(queryKey)).toMatchObject({ data: true, error: null })
})
