#!/usr/bin/env bash
# The first process in the namespaces that ../private-cluster.sh makes. It runs the control plane and the one node.
set -euo pipefail

if [[ $$ -ne 1 ]]; then
  echo "Use private-cluster.sh, which gives this namespaces of its own." >&2
  exit 2
fi

state=$1 archive=$2 image=$3
address=10.99.0.1
cd "$state"
# A proxy of the machine cannot be reached from here.
unset {http,https}_proxy {HTTP,HTTPS}_PROXY

hostname private
ip link set lo up
ip address add $address/32 dev lo
for folder in /run /var/lib /var/log; do mount -t tmpfs tmpfs $folder; done
mount --make-rshared /

# The kubelet would change these for the whole machine, unless it finds the values that it wants.
for setting in vm/overcommit_memory=1 vm/panic_on_oom=0 kernel/panic=10 kernel/panic_on_oops=1 \
  kernel/keys/root_maxkeys=1000000 kernel/keys/root_maxbytes=25000000; do
  file=$(mktemp -p /run)
  echo "${setting#*=}" >"$file"
  mount --bind "$file" "/proc/sys/${setting%=*}"
done

mkdir cni
cat >cni/pods.conflist <<EOF
{
  "cniVersion": "1.0.0",
  "name": "pods",
  "plugins": [
    { "type": "bridge", "bridge": "pods", "isGateway": true, "ipam": { "type": "host-local", "subnet": "10.98.0.0/16" } }
  ]
}
EOF

cat >containerd.toml <<EOF
version = 2
root = "$state/containerd"
disabled_plugins = ["io.containerd.internal.v1.opt"]
[plugins."io.containerd.grpc.v1.cri"]
sandbox_image = "$image"
restrict_oom_score_adj = true
disable_apparmor = true
cni = { bin_dir = "/usr/lib/cni", conf_dir = "$state/cni" }
EOF

cat >kubelet.yaml <<EOF
apiVersion: kubelet.config.k8s.io/v1beta1
kind: KubeletConfiguration
containerRuntimeEndpoint: unix:///run/containerd/containerd.sock
authentication: { x509: { clientCAFile: '$state/tls.crt' }, webhook: { enabled: false } }
authorization: { mode: AlwaysAllow }
cgroupsPerQOS: false
enforceNodeAllocatable: []
failCgroupV1: false
failSwapOn: false
makeIPTablesUtilChains: false
oomScoreAdj: 0
resolvConf: ''
volumePluginDir: /var/lib/kubelet/volume-plugins
# The one image cannot be pulled again, however full the disk is.
imageGCHighThresholdPercent: 100
evictionHard: { memory.available: 50Mi }
EOF

serve() { "$@" >"$1.log" 2>&1 & }

serve containerd --config containerd.toml
serve etcd --data-dir /var/lib/etcd --unsafe-no-fsync --log-level warn
serve kube-apiserver --etcd-servers http://127.0.0.1:2379 --bind-address 127.0.0.1 --advertise-address $address \
  --tls-cert-file tls.crt --tls-private-key-file tls.key --token-auth-file tokens.csv --authorization-mode RBAC \
  --service-account-issuer private --service-account-key-file tls.key --service-account-signing-key-file tls.key \
  --kubelet-client-certificate tls.crt --kubelet-client-key tls.key --kubelet-preferred-address-types InternalIP \
  --service-cluster-ip-range 10.97.0.0/24 --watch-cache=false \
  --enable-admission-plugins OwnerReferencesPermissionEnforcement
serve socat UNIX-LISTEN:api.sock,fork,backlog=128 TCP:127.0.0.1:6443,nodelay

ctr --connect-timeout 60s --namespace k8s.io images import "$archive"
until kubectl --kubeconfig node.kubeconfig --cache-dir /run/kubectl get --raw /readyz >/dev/null 2>&1; do sleep 0.5; done

serve kube-scheduler --kubeconfig node.kubeconfig --leader-elect=false --secure-port 0
serve kube-controller-manager --kubeconfig node.kubeconfig --leader-elect=false --secure-port 0 \
  --controllers garbagecollector,namespace,nodelifecycle,resourcequota,serviceaccount
serve kubelet --kubeconfig node.kubeconfig --config kubelet.yaml --node-ip $address

# The cluster ends with any of its parts.
wait -n
