import { Failure, unsupported } from '../failures.ts'
import { limited } from '../streams.ts'

export interface Variable {
  /** A plain variable has only the key `0`. */
  values: Map<string, string>
  kind: 'text' | 'list' | 'table'
  isExported?: boolean
  isInteger?: boolean
  isReadOnly?: boolean
  /** Whoever else has it copies it before a change. */
  owner?: Variables
}

const OF_BASH =
  /^(LINENO|BASH_(?!REMATCH|SOURCE)\w+|BASHPID|PPID|EPOCH\w+|SRANDOM|GLOBIGNORE|CDPATH|OPT(ARG|IND)|SHELLOPTS|(HOST|MACH)TYPE)$/

export class Variables {
  /** For each function that is running, the variables that its local ones hide. */
  readonly frames: Map<string, Variable | undefined>[]
  private readonly all: Map<string, Variable>

  constructor(parent?: Variables) {
    this.all = new Map(parent?.all)
    this.frames = parent?.frames.map(() => new Map<string, Variable | undefined>()) ?? []
  }

  find(name: string): Variable | undefined {
    if (OF_BASH.test(name)) throw unsupported(`$${name}`)
    return this.all.get(name)
  }

  get(name: string): string | undefined {
    return this.find(name)?.values.get('0')
  }

  /** A list's are in the order of their numbers. */
  entriesOf(name: string): [string, string][] {
    const { values = [], kind } = this.find(name) ?? {}
    return kind === 'list' ? [...values].sort(([a], [b]) => Number(a) - Number(b)) : [...values]
  }

  /** To be changed. It is made if there is none. */
  own(name: string): Variable {
    const found = this.find(name)
    if (found?.isReadOnly) throw new Failure(`${name}: readonly variable`, 1)
    if (found?.owner === this) return found
    if (!/^[a-z_]\w*$/i.test(name)) throw new Failure(`${name}: not a valid identifier`, 1)
    const variable: Variable = { kind: 'text', ...found, values: new Map(found?.values), owner: this }
    this.all.set(name, variable)
    return variable
  }

  set(name: string, value: string): Variable {
    const variable = this.own(name)
    variable.values.set('0', limited(value))
    return variable
  }

  setList(name: string, values: readonly string[]): void {
    Object.assign(this.own(name), {
      kind: 'list',
      values: new Map(values.map((value, index) => [String(index), value])),
    })
  }

  /** Returns the one that it replaces. */
  swap(name: string, variable?: Variable): Variable | undefined {
    const old = this.find(name)
    if (variable) this.all.set(name, variable)
    else this.all.delete(name)
    return old
  }

  plain(isExported: boolean): Record<string, string> {
    const some = [...this.all].filter(([, one]) => one.kind === 'text' && Boolean(one.isExported) === isExported)
    return Object.fromEntries(
      some.flatMap(([name, { values }]) => (values.has('0') ? [[name, values.get('0') ?? '']] : [])),
    )
  }
}
