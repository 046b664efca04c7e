apiVersion: apps/v1
kind: DaemonSet
metadata:
  name: node-agent
  namespace: {{ .Release.Namespace }}
spec:
  selector:
    matchLabels: {app: node-agent}
  template:
    metadata:
      labels: {app: node-agent}
    spec:
      serviceAccountName: node-agent
      terminationGracePeriodSeconds: 1
      initContainers:
        - name: publish
          image: alpine/kubectl:1.34.1
          imagePullPolicy: IfNotPresent
          env:
            - name: NODE
              valueFrom: {fieldRef: {fieldPath: spec.nodeName}}
          command:
            - sh
            - -c
            - |
              labels="agent.example.org/kernel=$(uname -s)"
              {{- if eq (int .Values.version) 1 }}
              labels="$labels agent.example.org/cpu=$(uname -m)"
              {{- else }}
              labels="$labels agent.example.org/machine=$(uname -m)"
              {{- if .Values.mended }}
              labels="$labels agent.example.org/cpu-"
              {{- end }}
              {{- end }}
              until kubectl label node "$NODE" --overwrite --field-manager=node-agent $labels; do sleep 0.3; done
      containers:
        - name: agent
          image: busybox:1.37
          imagePullPolicy: IfNotPresent
          ports:
            - {name: http, containerPort: 8080}
          command:
            - sh
            - -ec
            - |
              trap 'exit 0' TERM
              echo "node-agent version {{ .Values.version }}" >/tmp/version
              httpd -f -p 8080 -h /tmp &
              wait $!
