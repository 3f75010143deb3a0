/** Builds its service on first use, so that a command loads only the code that it needs. */
export interface Lazy<Service> {
  (): Promise<Service>
  /** Unset until it is first asked for. */
  built?: Promise<Service>
}

type Closable = object & { close?(): unknown }

/** Services that are added from the bottom up, and so close from the top down. */
export class Services {
  private readonly all: Pick<Lazy<Closable>, 'built'>[] = []

  add<Service extends Closable>(service: Service): Service {
    this.all.push({ built: Promise.resolve(service) })
    return service
  }

  lazy<Service extends Closable>(build: () => Promise<Service>): Lazy<Service> {
    const get: Lazy<Service> = () => (get.built ??= build())
    this.all.push(get)
    return get
  }

  /** One that fails to close does not keep the others open. */
  async close(): Promise<void> {
    const failures: unknown[] = []
    for (const service of this.all.toReversed()) {
      const built = await service.built?.catch(() => undefined)
      await new Promise((done) => done(built?.close?.())).catch((error: unknown) => failures.push(error))
    }
    if (failures.length > 0) throw failures[0]
  }
}
