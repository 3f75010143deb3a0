import { z } from 'zod'

/** The newest version of each stored format. docs/contributing/architecture.md says when and how to raise one. */
export const VERSIONS = {
  runLog: 2,
  runSummary: 1,
  touchedFiles: 1,
  changes: 2,
  journal: 1,
  dockerRecord: 1,
  hostedRecord: 1,
  builtinRecord: 1,
  batch: 2,
  batchLog: 1,
  chat: 1,
  consoleHistory: 1,
  schedule: 2,
  watchedFolder: 1,
  tableRow: 2,
  formDocument: 2,
  formResult: 2,
  vault: 1,
  grant: 1,
  toolTrust: 1,
  toolVerification: 1,
  bundle: 1,
  windowPlace: 1,
  firstRun: 1,
  config: 1,
  bot: 1,
  tool: 1,
  skill: 1,
}
export type Format = keyof typeof VERSIONS

/** For `botyard_version` in a file that people write. A plain `version` could be their own, or another program's. */
export const writtenVersionSchema = (format: Format) => z.int().min(1).max(VERSIONS[format]).optional()
