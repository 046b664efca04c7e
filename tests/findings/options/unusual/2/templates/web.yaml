apiVersion: apps/v1
kind: Deployment
metadata:
  name: {{ .Values.fullnameOverride | default "web" }}
spec:
  selector:
    matchLabels: {app: web}
  template:
    metadata:
      labels: {app: web}
    spec:
      hostNetwork: {{ .Values.hostNetworking }}
      topologySpreadConstraints:
        {{- range .Values.topologySpreadConstraints }}
        - labelSelector: {matchLabels: {app: web}}
          {{- toYaml . | nindent 10 }}
        {{- end }}
      imagePullSecrets:
        {{- range .Values.imagePullSecrets }}
        - name: {{ toYaml . }}
        {{- end }}
      containers:
        - name: web
          image: busybox
          ports:
            - containerPort: 80
              {{- if and .Values.hostNetworking .Values.hostPort }}
              hostPort: {{ .Values.hostPort }}
              {{- end }}
        {{- if .Values.cache.enabled }}
        - name: cache
          image: {{ .Values.cache.image }}
          args: {{ toJson .Values.cache.args }}
          resources: {{ toJson .Values.cache.resources }}
        {{- if .Values.exporter.enabled }}
        - name: exporter
          image: {{ .Values.exporter.image }}
          args: {{ toJson .Values.exporter.args }}
          resources: {{ toJson .Values.exporter.resources }}
        {{- end }}
      hostAliases: {{ toJson .Values.exporter.hostAliases }}
      {{- end }}
