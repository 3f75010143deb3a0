import { readFile } from 'node:fs/promises'
import { uninterrupted } from './model-pool.ts'

/** A network with one input and one output, both of floats. */
export interface Model {
  run(input: Float32Array, shape: number[]): Promise<{ data: Float32Array; shape: readonly number[] }>
}

type Runtime = Pick<typeof import('onnxruntime-web'), 'InferenceSession' | 'Tensor'>

let loaded: Promise<Runtime> | undefined

/** The native add-on is about four times as fast. It is optional, and Intel Macs have none. */
async function loadRuntime(): Promise<Runtime> {
  try {
    return await uninterrupted(() => import('onnxruntime-node'))
  } catch {
    const web = await import('onnxruntime-web')
    web.env.wasm.numThreads = 1
    return web
  }
}

/** Opens an ONNX file, to run on the calling thread alone. A worker that calls this must belong to a `ModelPool`. */
export async function openModel(file: string): Promise<Model> {
  const { InferenceSession, Tensor } = await (loaded ??= loadRuntime())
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
