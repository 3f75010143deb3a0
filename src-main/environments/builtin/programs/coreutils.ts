// The programs of uutils. They differ from GNU's here and there, so each takes only what is tested to agree.
import { isUtf8 } from 'node:buffer'
import { orUndefined } from '../../../contract/errors.ts'
import { Failure, unsupported } from '../failures.ts'
import type { Process, Program } from '../process.ts'
import { optionsOf, type Options } from './options.ts'
import { runPackaged } from './packaged.ts'

const DAY = String.raw`\d{4}[-/]\d\d?[-/]\d\d?|\d{8}|\d\d?/\d\d?/\d{4}|\d\d? [a-z]{3,9} \d{4}|[a-z]{3,9} \d\d?,? \d{4}|today|now|yesterday|tomorrow`
const TIME = String.raw`[ T]\d\d?:\d\d(:\d\d(\.\d{1,9})?)?( ?(Z|UTC|[-+]\d\d:?\d\d))?`
const SHIFT = String.raw`( ?[-+]? ?\d+ (second|minute|hour|day|week)s?( ago)?)+`
/** Only from a day that every month has. */
const MONTHS = String.raw`\d{4}-\d\d-([01]\d|2[0-8]) [-+]? ?\d+ (month|year)s?( ago)?(${SHIFT})?`
const MONTHS_FROM_NOW = /^([-+]?\d+ (month|year)s?( ago)?|(last|next) (month|year))$/i
const DATE = new RegExp(String.raw`^(@-?\d+|(${DAY})(${TIME}|${SHIFT})?|${SHIFT}|${MONTHS})$`, 'i')

/** Returns what it refuses. */
type Guard = (options: Options, process: Process) => string | false | undefined

const zoned: Guard = (_, { shell }) => (shell.variables.get('TZ') ?? 'UTC') !== 'UTC' && 'A time zone'
const dated: Guard = ({ all }) =>
  all('d')
    .map(
      ({ value }) =>
        !DATE.test(value) && !(MONTHS_FROM_NOW.test(value) && new Date().getUTCDate() <= 28) && `The date "${value}"`,
    )
    .find(Boolean)
const operand =
  (pattern: RegExp): Guard =>
  ({ operands }) =>
    operands.find((one) => pattern.test(one))
const value =
  (name: string, pattern: RegExp): Guard =>
  ({ all }) =>
    all(name).find(({ value }) => !pattern.test(value))?.value
/** To WASI, an empty name is the current folder. */
const named: Guard = ({ operands }) => operands.includes('') && 'An empty name'

/** The options that it takes, and then its guards. */
type Entry = [string, ...Guard[]]

/** Its wc takes a stray byte for a character. */
const wellEncoded: Guard = ({ has, operands }, process) => {
  const positions = [...process.shell.streams.values()].map((stream) => [stream, stream.position] as const)
  const isStray = has('m') && (operands.length > 0 ? operands : ['-']).some((name) => !isUtf8(process.readAll(name)))
  for (const [stream, position] of positions) stream.position = position
  return isStray && 'Counting the characters of text that is not UTF-8'
}

const DIGITS = '0 1 2 3 4 5 6 7 8 9'
const ENDS = `n,lines= c,bytes= q,quiet v,verbose z,zero-terminated ${DIGITS}`
const SUMS: Entry = ['c,check b,binary quiet status']

const PROGRAMS: Record<string, Entry> = {
  ...{ base32: ['d,decode w,wrap='], base64: ['d,decode w,wrap='], cksum: [''], head: [ENDS], tail: [ENDS] },
  ...{ md5sum: SUMS, sha1sum: SUMS, sha256sum: SUMS, sha512sum: SUMS },
  basename: ['a,multiple s,suffix='],
  cat: [
    'n,number b s,squeeze-blank A,show-all E T v e t',
    (_, process) => void process.refuseOwnOutput(process.shell.stream(0)),
  ],
  cmp: ['s'],
  comm: ['1 2 3'],
  cut: [
    'b,bytes= c,characters= f,fields= d,delimiter= s,only-delimited complement output-delimiter=',
    value('d', /^[^\x80-\uffff]$/),
  ],
  date: ['d,date= r,reference= u,utc R,rfc-email rfc-3339= iso-8601', dated, zoned],
  dd: [''],
  dirname: [''],
  expand: ['t,tabs='],
  expr: [DIGITS, operand(/^(:|match|length|index|substr)$/)],
  join: ['a= v= e= o= t= j= 1= 2= i,ignore-case header nocheck-order'],
  ln: ['s,symbolic f,force n,no-dereference', named, ({ has }) => !has('s') && 'A hard link'],
  mkdir: ['p,parents v,verbose', named],
  mktemp: ['d,directory p= t suffix='],
  nl: ['b,body-numbering= w,number-width= s,number-separator= v= n='],
  numfmt: ['to= from= padding= suffix=', value('to', /^iec/)],
  od: ['c A= t= N= j= v'],
  paste: ['s,serial d,delimiters='],
  readlink: ['f,canonicalize e', named],
  realpath: ['m e relative-to=', named],
  rm: ['r,R,recursive f,force v,verbose d,dir', named],
  rmdir: ['p,parents ignore-fail-on-non-empty', named],
  seq: [
    `w s,separator= f,format= ${DIGITS} .`,
    ({ has }, { args }) => has('w') && args.find((arg) => /^-\d/.test(arg)),
  ],
  shuf: ['n,head-count= i,input-range= e,echo'],
  sort: [
    `n,numeric-sort g,general-numeric-sort h,human-numeric-sort V,version-sort M,month-sort r,reverse u,unique f,ignore-case
    b s,stable k,key= t,field-separator= o,output= z,zero-terminated R`,
    value('k', /^[\d.,ngrhVMfb]+$/),
    ({ all, has }) =>
      has(...'nghVMrfb') &&
      all('k').some(({ value }) => /[a-z]/i.test(value)) &&
      'An order both in a key and outside it',
    ({ all }) => new Set(all('n', 'g', 'h', 'V', 'M').map(({ name }) => name)).size > 1 && 'More than one order',
  ],
  split: [
    'l,lines= b,bytes= C= d,numeric-suffixes a= additional-suffix=',
    ({ operands: [name = '-'] }, process) =>
      orUndefined(() => process.tree.find(process.pathOf(name), 'follow').stats.size) === 0 && 'An empty file',
  ],
  stat: [
    'c,format= printf= L,dereference',
    named,
    zoned,
    ({ last }) =>
      !/^([^%]|%-?\d*[%nNsFyYaA])*$/.test(last('c', 'printf')?.value ?? '%') &&
      'Anything but -c with %n, %N, %s, %F, %y, %Y, %a and %A',
  ],
  tee: ['a,append', named],
  touch: ['d,date= r,reference= t= a m c,no-create', dated, zoned, named],
  tr: ['c,C,complement d,delete s,squeeze-repeats t'],
  truncate: ['s,size=', named],
  unexpand: ['a'],
  uniq: [
    'c,count d,repeated D u,unique i,ignore-case s,skip-chars= w,check-chars=',
    ({ operands }) => operands.length > 1 && operands[0] === operands[1] && 'Writing to its input',
  ],
  unlink: ['', named],
  wc: ['l,lines w,words c,bytes m,chars L', wellEncoded],
}

/** Scripts try these options of BSD's first, and count on GNU's to fail. */
const OF_BSD: Record<string, RegExp> = { stat: /^-f%/, date: /^-[jv]/ }

/** With a plain -n, its sort compares lines such as `+4` and `1.10` as one number each, whatever the keys are. */
function withOrderInKeys({ all, has, operands }: Options): string[] {
  const letters = [...'nrfb'].filter((letter) => has(letter)).join('')
  const keys = has('k') ? all('k').map(({ value }) => value) : ['1']
  return [
    ...all(...'ruszR').map(({ name }) => `-${name}`),
    ...all('t', 'o').flatMap(({ name, value }) => [`-${name}`, value]),
    ...keys.map((key) => `-k${key.replace(/[\d.]+/g, `$&${letters}`)}`),
    ...['--', ...operands],
  ]
}

/** The arguments with which the packaged program does what GNU's would. */
function mended({ name, args }: Process, options: Options): string[] {
  if (name === 'sort' && options.has('n')) return withOrderInKeys(options)
  // Its tr has the space in the wrong one of these classes.
  if (name === 'tr') return args.map((arg) => arg.replaceAll('[:print:]', ' -~').replaceAll('[:graph:]', '!-~'))
  // They would drop the sign from `-d=`.
  return args.flatMap((arg) => {
    const [, flags = '', rest = ''] = /^(-[a-z]+)(=.*)$/is.exec(arg) ?? []
    return options.all(flags.slice(-1)).some(({ value }) => value === rest) ? [flags, rest] : arg
  })
}

const program =
  ([allowed, ...guards]: Entry): Program =>
  (process) => {
    const { name, args } = process
    if (OF_BSD[name]?.test(args[0] ?? '')) throw new Failure(`invalid option ${args[0]}`, 1)
    // The value of date's -I is optional.
    const options = optionsOf(name === 'date' ? args.filter((arg) => !arg.startsWith('-I')) : args, allowed)
    const refused = guards.map((guard) => guard(options, process)).find(Boolean)
    if (refused) throw unsupported(refused)
    return runPackaged(process, 'coreutils', mended(process, options))
  }

export const COREUTILS = Object.fromEntries(Object.entries(PROGRAMS).map(([name, entry]) => [name, program(entry)]))
