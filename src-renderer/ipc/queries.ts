import { notifyManager, QueryCache, QueryClient, queryOptions, type Query } from '@tanstack/react-query'
import type { IpcInput, IpcMethod, IpcOutput, IpcPushes } from '../../src-main/contract/ipc.ts'
import type { RunEvent } from '../../src-main/contract/run-events.ts'
import { call, listen, type CallArgs } from './client.ts'

const POLL_MS = 500
const CHANGE_TOPICS = ['automations.changed', 'extensions.changed', 'mcp.changed', 'runs.changed'] as const
const RUN_STATUS_EVENTS: RunEvent['type'][] = [
  'run.started',
  'sandbox.ready',
  'approval.requested',
  'approval.resolved',
  'question.asked',
  'question.answered',
  'run.finished',
]

/** What can put an answer out of date. A query lists its own in `meta.refetchOn`. */
type Trigger =
  'focus' | 'run-status' | 'model-download' | (typeof CHANGE_TOPICS)[number] | IpcPushes['workspace.changed']['area']

declare module '@tanstack/react-query' {
  interface Register {
    queryMeta: { refetchOn: Trigger[] }
  }
}

const lastErrors = new WeakMap<object, Error>()
const queryCache = new QueryCache({ onError: (error, query) => void lastErrors.set(query, error) })

// The library clears the error of a query with no data while it refetches, which would make the message blink.
queryCache.subscribe((event) => {
  if (event.type !== 'updated' || event.action.type !== 'fetch' || event.query.state.data !== undefined) return
  const error = lastErrors.get(event.query)
  if (error) event.query.setState({ status: 'error', error })
})

export const queryClient = new QueryClient({
  queryCache,
  defaultOptions: {
    // Calls are local, so the network does not matter and a retry would fail too. An answer goes with its last view.
    queries: { networkMode: 'always', retry: false, gcTime: 0, refetchOnWindowFocus: false },
    // With a time of 0, the library would spin on a pending mutation whose component has gone.
    mutations: { networkMode: 'always', gcTime: 1000 },
  },
})

// The default is a timer, which would let a frame show a store's new state beside a query's old data.
notifyManager.setScheduler(queueMicrotask)

/** The library keeps `undefined` for "no answer yet". */
type Data<Method extends IpcMethod> =
  undefined extends IpcOutput<Method> ? NonNullable<IpcOutput<Method>> | null : IpcOutput<Method>

const fetchData = async <Method extends IpcMethod>(method: Method, ...args: CallArgs<Method>) =>
  ((await call(method, ...args)) ?? null) as Data<Method>

/** One call's answer, for as long as a view shows it. */
export function ipcQuery<Method extends IpcMethod>(method: Method, ...args: CallArgs<Method>) {
  return queryOptions({ queryKey: [method, ...args], queryFn: () => fetchData(method, ...args) })
}

type MethodWithoutInput = { [Method in IpcMethod]: undefined extends IpcInput<Method> ? Method : never }[IpcMethod]

/** For answers that are kept for the window's life, and are current even while no screen shows them. */
export const KEEP_CACHED = { staleTime: Infinity, gcTime: Infinity, retryOnMount: false }

/** An answer that screens share. It is fetched at once unless it is `lazy`, and again on focus and on `refetchOn`. */
export function sharedQuery<Method extends MethodWithoutInput>(
  method: Method,
  refetchOn: Trigger[] = [],
  { waitFor, lazy }: { waitFor?: Promise<unknown>; lazy?: boolean } = {},
) {
  const fetchNow = () => fetchData(method, ...([] as CallArgs<Method>))
  const options = queryOptions({
    queryKey: [method],
    queryFn: () => waitFor?.then(fetchNow) ?? fetchNow(),
    meta: { refetchOn: ['focus', ...refetchOn] },
    ...KEEP_CACHED,
  })
  if (!lazy) void refresh(options)
  return options
}

/** Options for an answer that changes with no push. The poll sets the pace, so triggers add no calls to it. */
export function pollWhile<Value>(isChanging: (data: Value) => boolean) {
  return {
    refetchInterval: ({ state: { data, error } }: { state: { data?: Value; error: Error | null } }) =>
      !error && data !== undefined && isChanging(data) && POLL_MS,
    refetchIntervalInBackground: true,
  }
}

/** Fetches anew after a write, and drops any older answer that is on its way. A failure stays with the query. */
export async function refresh(options: { queryKey: readonly unknown[] }): Promise<void> {
  void queryClient.cancelQueries({ queryKey: options.queryKey, exact: true }, { silent: true, revert: false })
  await queryClient.query({ ...options, staleTime: 0 }).catch(() => {})
}

/** For a `queryFn` to start with, so that it makes no call if its view or key changes meanwhile. */
export async function debounce(milliseconds: number, signal: AbortSignal): Promise<void> {
  await new Promise((resolve) => setTimeout(resolve, milliseconds))
  signal.throwIfAborted()
}

export function invalidate(trigger: Trigger): void {
  for (const query of queryCache.getAll()) if (query.meta?.refetchOn.includes(trigger)) void refetchWhenIdle(query)
}

/**
 * A burst of triggers shares one call after the present one. `invalidateQueries` would either start a call for each
 * and show no answer until the burst ends, or settle for the answer that was asked for before the change.
 */
async function refetchWhenIdle(query: Query): Promise<void> {
  await query.promise?.catch(() => {})
  const isPolling = query.observers.some(
    ({ options: { refetchInterval } }) => typeof refetchInterval === 'function' && refetchInterval(query),
  )
  if (!isPolling) await queryClient.refetchQueries({ predicate: (other) => other === query }, { cancelRefetch: false })
}

// The library's own refetch on focus passes over queries that no screen shows, and those that are being fetched.
window.addEventListener('focus', () => invalidate('focus'))
listen('workspace.changed', ({ area }) => invalidate(area))
for (const topic of CHANGE_TOPICS) listen(topic, () => invalidate(topic))
listen('runs.update', (update) => {
  if (update.kind === 'event' && RUN_STATUS_EVENTS.includes(update.event.type)) invalidate('run-status')
})
