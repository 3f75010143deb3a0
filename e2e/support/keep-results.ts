import type { ElectronApplication } from 'playwright'

/**
 * The main process can collect the promise of an `evaluate` before the debugger hears of it. The function has run by
 * then and must not run twice, so its result is kept there and asked for again.
 */
export function keepResults(app: ElectronApplication) {
  const evaluate = app.evaluate.bind(app)
  let count = 0
  app.evaluate = (action, argument) => {
    const kept = `globalThis.evaluated${++count}`
    const run = (source: string) => evaluate(new Function(`return (...given) => (${source})`)(), argument)
    return run(`${kept} = (${action})(...given)`).catch((error) => {
      if (!error.message.includes('promise was garbage collected')) throw error
      return run(kept)
    })
  }
}
