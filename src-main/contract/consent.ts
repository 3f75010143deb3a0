/** What trusting an external tool allows. */
export interface HostToolFacts {
  tool: string
  file: string
  actions: string[]
  variables: string[]
  /** The scripts and other files that the trust covers too. */
  companions: string[]
}

/** Something that the user must agree to before work starts. */
export type Consent =
  | { kind: 'broad-folder'; path: string }
  /** `outsideFiles` lie outside the folder of the tool's own file. */
  | { kind: 'tool'; tool: string; variables: string[]; outsideFiles: string[] }
  | ({ kind: 'host-tool' } & HostToolFacts)

export type AskConsent = (consent: Consent) => Promise<boolean>
