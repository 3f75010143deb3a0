/** Tesseract's codes for widely used languages that are written from left to right, as the reader expects. */
export const offeredLanguages = [
  'afr bel bul cat ces chi_sim chi_tra cym dan deu ell est eus fil fin fra gle glg hin hrv hun ind isl ita jpn kor',
  'lav lit mkd msa nld nor pol por ron rus slk slv spa sqi srp srp_latn swa swe tha tur ukr vie',
].flatMap((line) => line.split(' '))

/**
 * The languages whose letters are all in the alphabet of the OCR models. It has no Cyrillic, no accented Greek and
 * few of the Vietnamese vowels.
 */
export const modelLanguages = [
  'afr aze bos bre cat ces chi_sim chi_tra cos cym dan deu epo est eus fao fil fin fra fry gla gle glg hat hrv hun',
  'ind isl ita jpn lat lav lit ltz mlt mri msa nld nor oci pol por que ron slk slv spa sqi srp_latn swa swe tur',
].flatMap((line) => line.split(' '))

const variants: Record<string, string> = { sim: 'simplified', tra: 'traditional', latn: 'Latin', cyrl: 'Cyrillic' }

/** A code is ISO 639-2, with a variant after an underscore. */
export function languageName(code: string): string {
  const [, language, variant] = /^([a-z]{3})(?:_(\w+))?$/.exec(code) ?? []
  const name = language && new Intl.DisplayNames('en', { type: 'language', fallback: 'none' }).of(language)
  if (!name) return code
  return variant ? `${name} (${variants[variant] ?? variant})` : name
}
