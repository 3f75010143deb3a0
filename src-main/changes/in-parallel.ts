import pMap from 'p-map'

const OPEN_FILES = 16

/** Unlike a plain `pMap`, it rejects only once no work is left running, so clean-up cannot race with it. */
export async function inParallel<Item>(items: Iterable<Item>, work: (item: Item) => Promise<unknown>): Promise<void> {
  const failures: unknown[] = []
  const attempt = (item: Item) => failures.length > 0 || work(item).catch((error: unknown) => failures.push(error))
  await pMap(items, attempt, { concurrency: OPEN_FILES })
  if (failures.length > 0) throw failures[0]
}
