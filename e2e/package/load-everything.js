// An extension that tries, from inside the packaged app, all that the engine may load later.
import { readdirSync, writeFileSync } from 'node:fs'
import { createRequire } from 'node:module'
import { join } from 'node:path'

export function register() {
  const app = join(process.resourcesPath, 'app.asar')
  const load = createRequire(join(app, 'package.json'))
  const { dependencies, optionalDependencies } = load('./package.json')
  process.env.ORT_DISABLE_TELEMETRY = '1'
  // Only single files of Tesseract's packages are shipped, which reading a form loads. The shell's hold only programs.
  const packages = Object.keys({ ...dependencies, ...optionalDependencies }).filter(
    (name) => !/tesseract|agentos/.test(name),
  )
  const chunks = readdirSync(join(app, 'out/main/chunks')).map((name) => `./out/main/chunks/${name}`)
  const report = { loaded: [], failed: [] }
  for (const name of [...packages, ...chunks]) {
    try {
      load(name === 'write-excel-file' ? `${name}/node` : name)
      report.loaded.push(name)
    } catch (error) {
      // Node refuses a top-level await only after it has found every import.
      if (error.code !== 'ERR_REQUIRE_ASYNC_MODULE') report.failed.push(`${name}: ${error.message}`)
    }
  }
  writeFileSync(join(process.env.BOTYARD_HOME, 'loaded.json'), JSON.stringify(report))
}
