{{- $hook := dict "name" "sample-operator-upgrade-crds" "namespace" .Release.Namespace "phase" "pre-upgrade"
  "rule" "{apiGroups: [apiextensions.k8s.io], resources: [customresourcedefinitions], verbs: [get, create, patch]}" }}
{{ include "hook.account" $hook }}
---
{{ include "hook.job" $hook }}
          args:
            - |
              kubectl apply --server-side --force-conflicts --field-manager=sample-operator-hook -f - <<'CRDS'
              {{- /* The fault on show: featurerules and featurereports are not in this list. */}}
              {{- range list "nodeprofiles" "featuregroups" }}
              ---
              {{- $.Files.Get (printf "crds/%s.yaml" .) | trim | nindent 14 }}
              {{- end }}
              CRDS
              echo "Applied 2 CRDs"
