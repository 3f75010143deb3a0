// C's printf, for the shell and for awk.
import { toBytes, toText } from '../lossless-text.ts'
import { Failure, unsupported } from '../failures.ts'
import type { Program } from '../process.ts'
import { limited } from '../streams.ts'
import { CONTROLS } from './pattern.ts'

/** An exact number. The sign is apart, since zero has one. */
export interface Fraction {
  isNegative: boolean
  top: bigint
  bottom: bigint
}

/** Each call takes the next argument. */
export interface FormatArguments {
  text(conversion: string, precision: number): string
  integer(): bigint
  real(): Fraction
  widthOf(text: string): number
}

function divided(top: bigint, bottom: bigint): bigint {
  const [whole, twice] = [top / bottom, 2n * (top % bottom)]
  return twice > bottom || (twice === bottom && whole % 2n === 1n) ? whole + 1n : whole
}

const scaled = ({ top, bottom }: Fraction, base: bigint, power: number) =>
  power < 0 ? divided(top, bottom * base ** BigInt(-power)) : divided(top * base ** BigInt(power), bottom)

export function fractionOf(value: number): Fraction {
  if (!Number.isFinite(value)) throw unsupported('A number that is not finite')
  let [top, bottom] = [Math.abs(value), 1n]
  for (; !Number.isInteger(top); bottom *= 2n) top *= 2
  return { isNegative: value < 0 || Object.is(value, -0), top: BigInt(top), bottom }
}

/** The power by which a number must be scaled to round to so many digits. */
function powerFor(value: Fraction, base: bigint, digits: number): number {
  const lengthOf = (number: bigint) => number.toString(Number(base)).length
  const power = digits - lengthOf(value.top) + lengthOf(value.bottom)
  return [power, power - 1].find((one) => lengthOf(scaled(value, base, one)) <= digits) ?? power - 2
}

function real(value: Fraction, conversion: string, precision: number): string {
  const withPoint = (number: bigint, decimals: number) => {
    const digits = String(number).padStart(decimals + 1, '0')
    return decimals === 0 ? digits : `${digits.slice(0, -decimals)}.${digits.slice(-decimals)}`
  }
  if (conversion === 'f') return withPoint(scaled(value, 10n, precision), precision)
  const digits = conversion === 'e' ? precision + 1 : Math.max(1, precision)
  const power = value.top === 0n ? digits - 1 : powerFor(value, 10n, digits)
  const exponent = digits - 1 - power
  const isPlain = conversion === 'g' && exponent >= -4 && exponent < digits
  const text = withPoint(scaled(value, 10n, power), isPlain ? power : digits - 1)
  const suffix = isPlain ? '' : `e${exponent < 0 ? '-' : '+'}${String(Math.abs(exponent)).padStart(2, '0')}`
  return (conversion === 'g' && text.includes('.') ? text.replace(/\.?0*$/, '') : text) + suffix
}

const CONVERSION = /%([-+ #0']*)(\*|\d*)(?:\.(\*|\d*))?l*(.?)/gs
const RADIX: Record<string, number> = { d: 10, i: 10, u: 10, o: 8, x: 16 }

export function formatted(format: string, args: FormatArguments, plain = (text: string) => text): string {
  let [result, done] = ['', 0]
  for (const { 0: whole, 1: flags = '', 2: wide, 3: precise, 4: letter = '', index } of format.matchAll(CONVERSION)) {
    result += plain(format.slice(done, index))
    done = index + whole.length
    if (whole === '%%') {
      result += '%'
      continue
    }
    const [width = 0, precision = -1] = [wide, precise].map((text) =>
      text === '*' ? Number(args.integer()) : text === undefined ? text : Number(text),
    )
    const conversion = /[XEFG]/.test(letter) ? letter.toLowerCase() : letter
    if (flags.includes('#') || !/^[scbdiuoxefg]$/.test(conversion)) throw unsupported(`The format ${whole}`)
    let [sign, padsZeros] = ['', flags.includes('0')]
    let body: string
    const signOf = (isNegative: boolean) =>
      isNegative ? '-' : flags.includes('+') ? '+' : flags.includes(' ') ? ' ' : ''
    if (/[scb]/.test(conversion))
      [body, padsZeros] = [args.text(conversion, precision < 0 ? Infinity : precision), false]
    else if (conversion in RADIX) {
      const [value, isSigned] = [args.integer(), /[di]/.test(conversion)]
      const size = !isSigned ? BigInt.asUintN(64, value) : value < 0n ? -value : value
      body = size === 0n && precision === 0 ? '' : size.toString(RADIX[conversion]).padStart(precision, '0')
      ;[sign, padsZeros] = [isSigned ? signOf(value < 0n) : '', padsZeros && precision < 0]
    } else {
      const value = args.real()
      ;[sign, body] = [signOf(value.isNegative), real(value, conversion, precision < 0 ? 6 : precision)]
    }
    if (letter !== conversion) body = body.toUpperCase()
    const room = Math.max(0, Math.abs(width) - args.widthOf(sign + body))
    if (flags.includes('-') || width < 0) result += sign + body + ' '.repeat(room)
    else result += padsZeros ? sign + '0'.repeat(room) + body : ' '.repeat(room) + sign + body
  }
  return limited(result + plain(format.slice(done)))
}

const OCTAL = { format: '[0-7]{1,3}', argument: '0[0-7]{0,3}|[1-7][0-7]{0,2}', echo: '0[0-7]{0,3}' }

export function unescaped(text: string, place: keyof typeof OCTAL): string {
  const escapes = new RegExp(
    String.raw`\\(?:(${OCTAL[place]})|x([\da-fA-F]{1,2})|(u[\da-fA-F]{1,4}|U[\da-fA-F]{1,8})|(.))`,
    'gs',
  )
  const known: Record<string, string> = {
    ...CONTROLS,
    b: '\b',
    e: '\x1b',
    E: '\x1b',
    '\\': '\\',
    ...(place === 'format' && { '"': '"', "'": "'", '?': '?' }),
  }
  const plain = text.replace(escapes, (whole, octal?: string, hex?: string, code?: string, letter: string = '') => {
    if (letter === 'c') throw unsupported(whole)
    if (code) return String.fromCodePoint(parseInt(code.slice(1), 16))
    return letter ? (known[letter] ?? whole) : toText(Buffer.from([parseInt(octal ?? hex ?? '', octal ? 8 : 16)]))
  })
  // Bytes from several escapes may make one character.
  return toText(toBytes(plain))
}

export const echo: Program = (process) => {
  const count = [...process.args, ''].findIndex((arg) => !/^-[neE]+$/.test(arg))
  const [flags, text] = [process.args.slice(0, count).join(''), process.args.slice(count).join(' ')]
  process.print((/e[^E]*$/.test(flags) ? unescaped(text, 'echo') : text) + (flags.includes('n') ? '' : '\n'))
  return 0
}

/** bash keeps 64 binary digits of a number, and that decides which way 2.675 is rounded. */
const LONG_DOUBLE_BITS = 64

export const printf: Program = (process) => {
  const args = [...process.args]
  const [, variable] = args[0] === '-v' ? args.splice(0, 2) : []
  if (args[0] === '--') args.shift()
  else if (/^-./.test(args[0] ?? '')) throw new Failure(`${args[0]?.slice(0, 2)}: invalid option`)
  const format = args.shift()
  if (format === undefined) throw new Failure('usage: printf [-v var] format [arguments]')
  if (variable !== undefined && !/^[a-z_]\w*$/i.test(variable)) throw unsupported(`-v ${variable}`)

  let status = 0
  function number(pattern: RegExp): (string | undefined)[] {
    const text = (args.shift() ?? '').replace(/^['"](.).*/su, (_, first: string) => String(first.codePointAt(0)))
    const match = pattern.exec(text)
    if (text && match?.[0] !== text) {
      process.warn(`${text}: invalid number`)
      status = 1
    }
    return match ?? []
  }
  const taken: FormatArguments = {
    widthOf: (text) => toBytes(text).length,
    text(conversion, precision) {
      const text = args.shift() ?? ''
      if (conversion === 'c') return toText(toBytes(text || '\0').subarray(0, 1))
      return toText(toBytes(conversion === 'b' ? unescaped(text, 'argument') : text).subarray(0, precision))
    },
    integer() {
      const [, sign, digits = '0'] = number(/^\s*([-+]?)(0x[\da-f]+|0[0-7]*|\d+)/i)
      const value = BigInt(digits.replace(/^0(?=\d)/, '0o'))
      if (value >= 2n ** 63n) throw unsupported(`A number as large as ${digits}`)
      return sign === '-' ? -value : value
    },
    real() {
      const [, sign, whole = '', decimals = '', exponent = '0'] = number(
        /^\s*([-+]?)(?=\.?\d)(\d*)\.?(\d*)(?:e([-+]?\d{1,3}))?/i,
      )
      const ten = BigInt(Number(exponent) - decimals.length)
      const exact = {
        isNegative: sign === '-',
        top: BigInt(whole + decimals) * 10n ** (ten > 0n ? ten : 0n),
        bottom: 10n ** (ten < 0n ? -ten : 0n),
      }
      const power = powerFor(exact, 2n, LONG_DOUBLE_BITS)
      const top = scaled(exact, 2n, power)
      return { ...exact, top: power < 0 ? top << BigInt(-power) : top, bottom: 1n << BigInt(Math.max(0, power)) }
    },
  }
  let text = ''
  for (let before = Infinity; args.length < before && (before === Infinity || args.length > 0);) {
    before = args.length
    text += formatted(format, taken, (plain) => unescaped(plain, 'format'))
  }
  if (variable === undefined) process.print(text)
  else process.shell.variables.set(variable, text)
  return status
}
