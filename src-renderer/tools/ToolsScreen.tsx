export function ToolsScreen() {
  return null
}
