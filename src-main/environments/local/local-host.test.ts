import { describe } from 'vitest'
import { environmentContract } from '../../../e2e/support/environment-contract.ts'
import { HostedEnvironment } from '../hosted/hosted-environment.ts'
import { LocalHost } from './local-host.ts'

describe.skipIf(process.platform !== 'linux')('Local', () => {
  environmentContract({ open: (spec) => new HostedEnvironment(new LocalHost(), spec), seesThisComputer: true })
})
