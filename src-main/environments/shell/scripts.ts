import { quote } from '../../platform/escape.ts'

// The shell's side of the protocol. Commands print to the channel's standard output, and a marker there ends each one.
// Records, each a letter and a NUL-terminated text, travel on standard error, where a chatty background job cannot
// cut into them.
const OUTPUT = 61
const RECORDS = 62

export const record = {
  /** A script that restores the directory and the exported variables. */
  state: 'S',
  /** The command's status, the shell's process id, and the newest process id so far. */
  done: 'D',
  /** The shell itself ended, with this status. */
  died: 'X',
  /** The supervisor has ended too. Sent by a transport whose streams stay open. */
  gone: 'Z',
} as const

/** The scripts spell its first byte as an escape, so that printing them never prints the marker. */
export const markerFor = (nonce: string) => Buffer.from(`\x1e${nonce}`)
const printMarker = (nonce: string) => `builtin printf '\\036%s' ${nonce} >&${OUTPUT}`

/** Starts a new shell on the same pipes whenever one dies, so background jobs keep their output. */
export const supervisor = (nonce: string) => `
exec ${OUTPUT}>&1 ${RECORDS}>&2 2>/dev/null
while :; do
  bash --noprofile --norc -s
  printf '\\0${record.died}%d\\0' $? >&${RECORDS}
  ${printMarker(nonce)}
  read -r _ || exit
done`

/** What a new shell reads first. Its blank first line lets the supervisor go on. All builtins: a command costs no fork. */
export const prelude = (nonce: string) => `
__botyard_state() {
  builtin printf '\\0${record.state}builtin cd -- %q\\nbuiltin unset $(builtin compgen -e)\\n' "\${PWD-}"
  builtin export -p
  builtin printf '\\0'
} >&${RECORDS} 2>/dev/null
__botyard_done() {
  builtin set +e
  builtin local __botyard_newest=0 __botyard_skip
  [[ ! -e /proc/self ]] || IFS=' ' builtin read -r __botyard_skip{,,,} __botyard_newest </proc/loadavg
  __botyard_state
  builtin printf '${record.done}%d %d %d\\0' "$1" $$ "$__botyard_newest" >&${RECORDS}
  ${printMarker(nonce)}
}
trap __botyard_state EXIT
`

/** Bash undoes the redirections afterwards, which also undoes any `exec >file` in the command. */
export const commandLines = (command: string) =>
  `builtin eval ${quote(command)} </dev/null >&${OUTPUT} 2>&1\n__botyard_done $?\n`

/**
 * Kills the shell and all that it started after the process `mark`, sparing older background jobs. Each victim is
 * frozen when found, so none can fork out of reach. It uses only builtins, since the process limit may be used up.
 * macOS has no /proc, so there it kills all that is below the shell.
 */
export const killCommand = (shell: number, mark: number) => `
fields() { read -r stat <"$1" && set -- \${stat##*) } && parent=$2 session=$4; }
fields /proc/${shell}/stat && ours=$session || ours=none
kill -STOP ${shell}
victims=' ' found=1
below() { for child in $(pgrep -P $1); do kill -STOP $child; victims+="$child "; below $child; done; }
[[ -e /proc/self ]] || { below ${shell}; found=0; }
while ((found)); do
  found=0
  read -r _ _ _ _ newest </proc/loadavg
  for file in /proc/[0-9]*/stat; do
    pid=\${file//[^0-9]/}
    [[ $victims != *" $pid "* ]] && fields "$file" || continue
    if [[ $victims != *" $parent "* ]]; then
      [[ $parent == ${shell} || ($parent == 1 && $session == "$ours") ]] || continue
      (((pid - ${mark} - 1 & 0xffffffff) < (newest - ${mark} & 0xffffffff))) || continue
    fi
    kill -STOP $pid
    victims+="$pid " found=1
  done
done
kill -KILL $victims ${shell}`

/** Keeps programs from paging and asking. */
export const QUIET = ['TERM=dumb', 'PAGER=cat', 'GIT_PAGER=cat', 'DEBIAN_FRONTEND=noninteractive']
