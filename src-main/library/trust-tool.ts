import { withEngine } from './with-engine.ts'

/**
 * Lets an external tool, exactly as it is now, run on this computer, as `botyard tool trust` does. The trust lasts, so
 * call this once you have read the file, and not before each run.
 */
export async function trustTool(file: string, options: { home?: string } = {}): Promise<void> {
  return withEngine(options.home, async (engine) => {
    await engine.workbench.trust(await engine.workspace.toolCatalog.find(file))
  })
}
