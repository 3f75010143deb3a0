import type { FormResult } from './contract/forms.ts'
import type { Engine } from './engine.ts'
import { FormReader, type ReadOptions } from './forms/reader.ts'

/** Wires the form reader to the workspace. It is loaded on first use. */
export class FormDesk {
  readonly reader = new FormReader()

  constructor(readonly engine: Engine) {}

  read(file: string, options: Omit<ReadOptions, 'languageFiles'> = {}): Promise<FormResult> {
    return this.reader.read(file, options)
  }

  close(): Promise<void> {
    return this.reader.close()
  }
}
