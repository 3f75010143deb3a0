export async function whyNoDocker() {
  const { default: Docker } = await import('dockerode')
  try {
    await new Docker({ timeout: 10_000 }).ping()
  } catch (error) {
    return `no engine answers (${error.message}).`
  }
}
