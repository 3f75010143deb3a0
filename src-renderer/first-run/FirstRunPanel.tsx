export function FirstRunPanel() {
  return null
}
