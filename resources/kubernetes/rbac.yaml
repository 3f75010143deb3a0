# All that Botyard needs, within one namespace. Give it a namespace of its own:
# whoever may create pods in a namespace can also read its Secrets.
#
#   kubectl create namespace botyard
#   kubectl apply --namespace botyard -f rbac.yaml
apiVersion: v1
kind: ServiceAccount
metadata:
  name: botyard
automountServiceAccountToken: false
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: botyard
rules:
  - apiGroups: ['']
    resources: [pods]
    verbs: [create, get, list, watch, delete]
  # A WebSocket begins with a GET. Kubernetes 1.35 and later ask for "create" as well.
  - apiGroups: ['']
    resources: [pods/exec]
    verbs: [get, create]
  # A policy belongs to its pod, so the cluster deletes it.
  - apiGroups: [networking.k8s.io]
    resources: [networkpolicies]
    verbs: [create]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  name: botyard
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: Role
  name: botyard
# Add your own user or group here to use your usual kubeconfig.
subjects:
  - kind: ServiceAccount
    name: botyard
