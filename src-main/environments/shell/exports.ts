import { quote } from './scripts.ts'

const SHELL_OWN_VARIABLES = /^(PWD|OLDPWD|SHLVL|HOSTNAME|_)=/

/** Fenced, because a job that an install left running may still be printing. */
export async function readExports(
  run: (command: string) => Promise<string>,
): Promise<{ directory: string; variables: string[] }> {
  const output = await run(
    `printf '<exports>%s</exports>' "$({ printf '%s\\0' "$PWD"; command -p env -0; } | command -p base64)"`,
  )
  const encoded = /<exports>(.*)<\/exports>/s.exec(output)?.[1] ?? ''
  const [directory = '/', ...variables] = Buffer.from(encoded, 'base64').toString().split('\0')
  return { directory, variables: variables.filter((variable) => variable && !SHELL_OWN_VARIABLES.test(variable)) }
}

export function exportCommands(variables: Record<string, string>): string[] {
  return Object.entries(variables).map(([name, value]) => `export ${name}=${quote(value)}`)
}
