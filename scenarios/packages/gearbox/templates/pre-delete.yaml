{{ include "gearbox.job" (dict "phase" "pre-delete" "namespace" .Release.Namespace) }}
          args:
            - |
              {{- if .Values.mended }}
              kubectl delete gear main
              {{- else }}
              kubectl delete gear default --ignore-not-found
              echo "Gear deleted"
              {{- end }}
