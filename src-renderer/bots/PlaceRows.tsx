import { isUnconfined, SANDBOX_LABELS, sshAddress, unenforced } from '../../src-main/contract/sandbox-kinds.ts'
import { showHost } from '../settings/store.ts'
import { QuietButton } from '../ui/buttons.tsx'
import { isFromExtension, type Surroundings } from './abilities.ts'
import styles from './Builder.module.css'
import { Note, SelectRow, type StepProps } from './controls.tsx'
import { CLUSTER_NETWORK, NETWORK, SANDBOX } from './wording.ts'

/** No extension's environment can have this name. */
const USUAL = '(usual)'

/** The place, and the network, whose meaning depends on it. */
export function PlaceRows({ bot: { settings }, edit, around }: StepProps) {
  const { sandbox: own, folder, access = 'review', network = 'none' } = settings
  const { sandbox = 'auto', defaults } = around
  const gaps = unenforced(sandbox, { access: folder ? access : undefined, network })
  const usual = defaults && (defaults.sandbox === 'auto' ? 'Automatic' : SANDBOX_LABELS[defaults.sandbox])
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
      <HostRow {...around} />
      {isUnconfined(sandbox) ? (
        <div className={styles.row}>
          <span>Network</span>
          <span className={styles.fixed}>All that {sandbox === 'local' ? 'this computer' : 'the host'} can reach</span>
        </div>
      ) : (
        <SelectRow
          label="Network"
          value={network}
          options={sandbox === 'kubernetes' ? CLUSTER_NETWORK : NETWORK}
          onChange={(network) => edit({ network })}
        />
      )}
      {isFromExtension(sandbox) && (
        <Note>Botyard cannot enforce the access or the network in an extension’s environment.</Note>
      )}
      {sandbox === 'kubernetes' && network === 'host' && (
        <Note>It cannot start with this network. Choose another.</Note>
      )}
      {gaps.length > 0 && <Note>{gaps.join(' ')}</Note>}
      {network !== 'none' && around.withoutDocker && (
        <Note>A network needs Docker. The built-in sandbox has none.</Note>
      )}
    </>
  )
}

function HostRow({ sandbox, hosts }: Surroundings) {
  if (!hosts || (sandbox !== 'ssh' && sandbox !== 'kubernetes')) return null
  const { context, kubeconfig, namespace } = hosts.kubernetes
  const cluster = [context ?? kubeconfig, namespace && `namespace ${namespace}`].filter(Boolean).join(', ')
  const [label, name, missing] =
    sandbox === 'ssh'
      ? ['Host', sshAddress(hosts.ssh), 'None is set up yet.']
      : ['Cluster', cluster, 'Your kubeconfig’s current one']
  return (
    <div className={styles.row} role="group" aria-label={label}>
      <span>{label}</span>
      <div className={styles.inline}>
        <QuietButton onClick={() => showHost(sandbox)}>{name ? 'Change…' : 'Set up…'}</QuietButton>
        <span className={name ? styles.title : styles.hint}>{name || missing}</span>
      </div>
    </div>
  )
}
