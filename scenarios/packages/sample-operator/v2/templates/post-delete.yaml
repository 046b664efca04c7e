{{- $hook := dict "name" "sample-operator-prune" "namespace" .Release.Namespace "phase" "post-delete"
  "rule" "{apiGroups: [''], resources: [nodes], verbs: [get, list, patch]}" }}
{{ include "hook.account" $hook }}
---
{{ include "hook.job" $hook }}
          args:
            - |
              nodes=$(kubectl get nodes --show-labels)
              keys=$(echo "$nodes" | grep -o 'feature\.node\.kubernetes\.io/[^=]*' | sort -u)
              [ -z "$keys" ] || kubectl label nodes --all $(printf '%s- ' $keys)
              echo "Pruned $(echo $keys | wc -w) labels"
