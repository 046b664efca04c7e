{{ include "hook.job" (dict "name" "sample-operator-remove-profiles" "namespace" .Release.Namespace
  "phase" "pre-delete" "account" "sample-operator") }}
          args:
            - kubectl delete nodeprofiles --all
