import { createWriteStream, existsSync } from 'node:fs'
import { mkdir, rename } from 'node:fs/promises'
import { basename, join } from 'node:path'
import { pipeline } from 'node:stream/promises'

const FILES = [
  'config.json',
  'generation_config.json',
  'special_tokens_map.json',
  'tokenizer.json',
  'tokenizer_config.json',
  'model.safetensors',
]

/** Gives the folder that holds the weights of `repository`, and downloads whatever it lacks. */
export async function downloadWeights(repository: string, cache: string) {
  const folder = join(cache, 'weights', basename(repository))
  await mkdir(folder, { recursive: true })
  for (const name of FILES.filter((name) => !existsSync(join(folder, name)))) {
    console.log(`Downloading ${repository}/${name}`)
    const response = await fetch(`https://huggingface.co/${repository}/resolve/main/${name}`)
    if (!response.ok) throw new Error(`Hugging Face answered ${response.status} for ${repository}/${name}.`)
    // Renamed once whole, so a download that was cut short is not mistaken for the file.
    const partial = join(folder, `${name}.part`)
    await pipeline(response.body, createWriteStream(partial))
    await rename(partial, join(folder, name))
  }
  return folder
}
