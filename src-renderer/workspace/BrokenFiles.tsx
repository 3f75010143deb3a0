import type { BrokenFile } from '../../src-main/contract/ipc/method.ts'
import { baseName } from '../ui/format.ts'
import { ProblemNote } from '../ui/ProblemNote.tsx'

export function BrokenFiles({ files = [] }: { files?: BrokenFile[] }) {
  return files.map(({ file, problem }) => (
    <ProblemNote key={file} title={`${baseName(file)} cannot be used`} problem={problem} />
  ))
}
