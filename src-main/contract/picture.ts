interface Size {
  width: number
  height: number
}

/** An image made fit for a model, or why it could not be. */
export type FittedPicture = { jpeg: Uint8Array; original: Size; shown: Size } | { fault: string }
