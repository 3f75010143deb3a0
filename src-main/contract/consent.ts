/** What trusting an external tool allows. */
export interface HostToolFacts {
  tool: string
  file: string
  actions: string[]
  variables: string[]
  /** The scripts and other files that the trust covers too. */
  companions: string[]
}

/** What letting a bot work without a sandbox allows. */
export interface UnconfinedFacts {
  bot: string
  /** The address of the SSH host. Missing for this computer. */
  host?: string
  unenforced: string[]
  /** Those whose own commands run there before the bot starts. */
  tools: string[]
}

/** Something that the user must agree to before work starts. */
export type Consent =
  | { kind: 'broad-folder'; path: string }
  | { kind: 'direct-access'; bot: string; folder: string }
  /** `outsideFiles` lie outside the folder of the tool's own file. */
  | { kind: 'tool'; tool: string; variables: string[]; outsideFiles: string[] }
  | ({ kind: 'host-tool' } & HostToolFacts)
  | ({ kind: 'unconfined' } & UnconfinedFacts)

export type AskConsent = (consent: Consent) => Promise<boolean>
