import type { BrokenFile } from '../../src-main/contract/errors.ts'
import { ProblemNote } from '../ui/ProblemNote.tsx'
import { baseName } from '../ui/format.ts'

export function BrokenFiles({ files = [] }: { files?: BrokenFile[] }) {
  return files.map(({ file, problem }) => (
    <ProblemNote key={file} title={`${baseName(file)} cannot be used`} problem={problem} />
  ))
}
