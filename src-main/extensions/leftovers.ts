// An extension may leave timers, handles and rejected promises behind, which only the owner of the process may deal with.

let ownsProcess = false
let hasExtensions = false

/** For the command line and the app. A program that uses the library keeps its own rules. */
export function ownProcess(): void {
  ownsProcess = true
}

/** Call before an extension's code runs. */
export function surviveRejections(report: (reason: unknown) => void): void {
  if (!ownsProcess || hasExtensions) return
  hasExtensions = true
  process.on('unhandledRejection', report)
}

/** Exits whatever extensions have left open, but only once a slow reader has all of the output. */
export async function exitPastExtensions(): Promise<void> {
  if (!hasExtensions) return
  await Promise.all([process.stdout, process.stderr].map((stream) => new Promise((done) => stream.write('', done))))
  process.exit()
}
