export const documentLimits = {
  megabytes: 50,
  unpackedMegabytes: 200,
  xmlMegabytes: 40,
  parts: 10_000,
  attachments: 20,
  seconds: 120,
} as const

export const documentTypesInWords = 'PDF, pictures, Word, Excel, PowerPoint, OpenDocument and .eml'
export const DOCUMENT_ENDINGS = ['pdf', 'docx', 'docm', 'xlsx', 'xlsm', 'pptx', 'odt', 'ods', 'odp', 'eml']
export const PICTURE_ENDINGS = ['png', 'jpg', 'jpeg', 'gif', 'webp', 'tif', 'tiff']

export const hasEnding = (path: string, endings: readonly string[]) =>
  endings.includes(path.split('.').at(-1)?.toLowerCase() ?? '')
