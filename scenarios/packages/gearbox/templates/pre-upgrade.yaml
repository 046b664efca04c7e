{{ include "gearbox.job" (dict "phase" "pre-upgrade" "namespace" .Release.Namespace) }}
          args:
            - |
              kubectl apply --server-side --force-conflicts --field-manager=gearbox-hook -f - <<'CRDS'
              {{- range ternary (list "Gear" "Spring") (list "Gear") .Values.mended }}
              ---
              {{- include "gearbox.crd" (dict "kind" . "version" $.Values.version) | nindent 14 }}
              {{- end }}
              CRDS
              echo "The CRDs are up to date"
