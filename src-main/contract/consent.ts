/** Something that the user must agree to before work starts. */
export type Consent =
  | { kind: 'broad-folder'; path: string }
  /** `outsideFiles` lie outside the folder of the tool's own file. */
  | { kind: 'tool'; tool: string; variables: string[]; outsideFiles: string[] }

export type AskConsent = (consent: Consent) => Promise<boolean>
