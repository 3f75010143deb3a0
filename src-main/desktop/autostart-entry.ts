/** An XDG desktop entry. Its Exec line is unescaped twice: as a string, and then as a command. */
export function autostartEntry(command: string[]): string {
  const quoted = command.map((argument) => `"${argument.replace(/["`$\\]/g, '\\$&').replaceAll('%', '%%')}"`)
  const exec = quoted.join(' ').replaceAll('\\', '\\\\').replaceAll('\n', '\\n')
  return `[Desktop Entry]\nType=Application\nName=Botyard\nComment=Runs your automations\nExec=${exec}\n`
}
