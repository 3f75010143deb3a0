import { networkOf } from '../../src-main/common/bot-settings.ts'
import { kindOf, sshAddress, unenforced } from '../../src-main/common/sandbox-kinds.ts'
import { isProxied } from '../../src-main/contract/settings.ts'
import { showHost } from '../settings/store.ts'
import { QuietButton } from '../ui/buttons.tsx'
import styles from './Builder.module.css'
import type { BotContext } from './abilities.ts'
import { Note, SelectRow, type StepProps } from './controls.tsx'
import { HostList } from './HostList.tsx'
import { SANDBOX, wordingOf } from './sandbox-wording.ts'

/** No extension's environment can have this name. */
const USUAL = '(usual)'

/** The place, and the network, whose meaning depends on it. */
export function SandboxRows({ bot: { settings }, edit, context }: StepProps) {
  const { sandbox: own, folder, access = 'review' } = settings
  const network = networkOf(settings)
  const { sandbox = 'auto', defaults } = context
  const gaps = unenforced(sandbox, { access: folder ? access : undefined, network })
  const usual = defaults && kindOf(defaults.sandbox).label
  const { account, networks, refuses } = wordingOf(sandbox)
  const cannotStart = network === refuses || (isProxied(network) && !kindOf(sandbox).keepsToHosts)
  const places = {
    [USUAL]: usual ? `As in Settings: ${usual}` : 'As in Settings',
    ...SANDBOX,
    ...(own && !Object.hasOwn(SANDBOX, own) && { [own]: `From an extension: ${own}` }),
  }
  return (
    <>
      <SelectRow<string>
        label="Where it runs"
        value={own ?? USUAL}
        options={places}
        onChange={(place) => edit({ sandbox: place === USUAL ? null : place })}
      />
      <HostRow {...context} />
      {account && !cannotStart ? (
        <div className={styles.row}>
          <span>Network</span>
          <span className={styles.fixed}>All that {account.machine} can reach</span>
        </div>
      ) : (
        <SelectRow label="Network" value={network} options={networks} onChange={(network) => edit({ network })} />
      )}
      {isProxied(network) && !cannotStart && <HostList settings={settings} edit={edit} />}
      {!kindOf(sandbox).isManaged && (
        <Note>Botyard cannot enforce the access or the network in an extension’s environment.</Note>
      )}
      {cannotStart && <Note>It cannot start with this network. Choose another.</Note>}
      {gaps.length > 0 && <Note>{gaps.join(' ')}</Note>}
      {network !== 'none' && context.withoutDocker && (
        <Note>A network needs Docker. The built-in sandbox has none.</Note>
      )}
    </>
  )
}

function HostRow({ sandbox, hosts }: BotContext) {
  const { host } = kindOf(sandbox)
  if (!hosts || !host) return null
  const { context, kubeconfig, namespace } = hosts.kubernetes
  const cluster = [context ?? kubeconfig, namespace && `namespace ${namespace}`].filter(Boolean).join(', ')
  const [label, name, missing] = {
    ssh: ['Host', sshAddress(hosts.ssh), 'None is set up yet.'],
    kubernetes: ['Cluster', cluster, 'Your kubeconfig’s current one'],
  }[host]
  return (
    <div className={styles.row} role="group" aria-label={label}>
      <span>{label}</span>
      <div className={styles.inline}>
        <QuietButton onClick={() => showHost(host)}>{name ? 'Change…' : 'Set up…'}</QuietButton>
        <span className={name ? styles.title : styles.hint}>{name || missing}</span>
      </div>
    </div>
  )
}
