import { openEngine, type Engine } from '../engine.ts'

/** Each call has an engine of its own, which is closed afterwards so that the program can end. */
export async function withEngine<Value>(
  home: string | undefined,
  work: (engine: Engine) => Promise<Value>,
): Promise<Value> {
  const engine = openEngine(home)
  try {
    return await work(engine)
  } finally {
    await engine.close()
  }
}
