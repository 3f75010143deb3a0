import { readFile } from 'node:fs/promises'
import { uninterrupted } from './model-pool.ts'

/** A network with one input and one output, both of floats. */
export interface Model {
  run(input: Float32Array, shape: number[]): Promise<{ data: Float32Array; shape: readonly number[] }>
}

export type RuntimeKind = 'native' | 'WebAssembly'

interface Runtime {
  kind: RuntimeKind
  api: Pick<typeof import('onnxruntime-web'), 'InferenceSession' | 'Tensor'>
}

let loaded: Promise<Runtime> | undefined

/** The native add-on is about four times as fast. It is optional, and Intel Macs have none. */
async function loadRuntime(): Promise<Runtime> {
  // It is not set in a program that loads the library only in a worker of its own.
  if (process.env.ORT_DISABLE_TELEMETRY === '1') {
    const api = await uninterrupted(() => import('onnxruntime-node')).catch(() => undefined)
    if (api) return { kind: 'native', api }
  }
  const api = await import('onnxruntime-web')
  api.env.wasm.numThreads = 1
  return { kind: 'WebAssembly', api }
}

export async function runtimeKind(): Promise<RuntimeKind> {
  return (await (loaded ??= loadRuntime())).kind
}

/** Opens an ONNX file, to run on the calling thread alone. A worker that calls this must belong to a `ModelPool`. */
export async function openModel(file: string): Promise<Model> {
  const { InferenceSession, Tensor } = (await (loaded ??= loadRuntime())).api
  const bytes = await readFile(file)
  const options = {
    intraOpNumThreads: 1,
    interOpNumThreads: 1,
    // A plan is kept for each shape of input, and hardly two lines have the same.
    enableMemPattern: false,
    logSeverityLevel: 3,
  } as const
  const session = await uninterrupted(() => InferenceSession.create(bytes, options))
  const [inputName = ''] = session.inputNames
  return {
    async run(input, shape) {
      const feeds = { [inputName]: new Tensor('float32', input, shape) }
      const [output] = Object.values(await uninterrupted(() => session.run(feeds)))
      if (!(output?.data instanceof Float32Array)) throw new Error(`${file} is not a model that gives numbers.`)
      return { data: output.data, shape: output.dims }
    },
  }
}
