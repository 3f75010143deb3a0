import type Docker from 'dockerode'

/** Podman's own calls, beside those that it shares with Docker. */
export const PODMAN_API = '/v4.0.0/libpod'

type Call = Partial<Parameters<Docker['modem']['dial']>[0]> & { path: string }

/** For what dockerode has no method for, or gets wrong. */
export function request<Answer>({ modem }: Pick<Docker, 'modem'>, call: Call): Promise<Answer> {
  return new Promise((resolve, reject) => {
    modem.dial({ method: 'GET', statusCodes: { 200: true, 201: true }, ...call }, (error, answer) =>
      error ? reject(error) : resolve(answer as Answer),
    )
  })
}
