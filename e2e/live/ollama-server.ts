import { execFile, spawn } from 'node:child_process'
import { once } from 'node:events'
import { mkdir, open, readFile, writeFile } from 'node:fs/promises'
import { createServer } from 'node:net'
import { join } from 'node:path'
import { promisify } from 'node:util'
import { vi } from 'vitest'

/** A private Ollama server whose models and keys stay in `cache`, apart from any that the user runs. */
export async function startOllama(program: string, cache: string) {
  const home = join(cache, 'ollama-home')
  await mkdir(home, { recursive: true })
  const url = `http://127.0.0.1:${await freePort()}`
  const env = {
    ...process.env,
    HOME: home,
    OLLAMA_MODELS: join(home, 'models'),
    OLLAMA_HOST: url,
    OLLAMA_NO_CLOUD: '1',
  }
  const logFile = join(home, 'server.log')
  const log = await open(logFile, 'w')
  const server = spawn(program, ['serve'], { env, stdio: ['ignore', log.fd, log.fd] })
  const exited = once(server, 'exit').finally(() => log.close())
  const close = async () => {
    server.kill()
    await exited
  }

  const answer = await Promise.race([
    exited.then(() => undefined),
    vi.waitFor(() => fetch(`${url}/api/version`), { timeout: 60_000 }).catch(() => undefined),
  ])
  if (!answer) {
    await close()
    throw new Error(`Ollama did not start: see ${logFile}.`)
  }

  return {
    url,
    version: (await answer.json()).version,
    close,
    async importModel(name: string, weights: string, templateFile: URL) {
      const modelfile = join(home, 'Modelfile')
      const template = await readFile(templateFile, 'utf8')
      await writeFile(
        modelfile,
        `FROM "${weights}"\nTEMPLATE """${template}"""\nPARAMETER stop <|im_end|>\nPARAMETER temperature 0\n`,
      )
      await promisify(execFile)(program, ['create', name, '--file', modelfile], { env, maxBuffer: Infinity })
    },
  }
}

async function freePort() {
  const probe = createServer().listen(0, '127.0.0.1')
  await once(probe, 'listening')
  const { port } = probe.address()
  await once(probe.close(), 'close')
  return port
}
