{{- range $name, $own := .Values.workloads }}
{{- $labels := dict "part" $name "release" $.Release.Name | toJson }}
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: {{ $name }}
spec:
  replicas: {{ $own.replicas | default 1 }}
  strategy:
    type: {{ $own.strategy | default "RollingUpdate" }}
    {{- with $own.rollingUpdate }}
    rollingUpdate:
      {{- /* A bare 0 is dropped here. */}}
      {{- with .surge }}
      maxSurge: {{ . }}
      {{- end }}
      {{- with .unavailable }}
      maxUnavailable: {{ . }}
      {{- end }}
    {{- end }}
  selector:
    matchLabels: {{ $labels }}
  template:
    metadata:
      labels: {{ $labels }}
    spec:
      {{- with $own.pod }}
      affinity: {{ toJson .affinity }}
      topologySpreadConstraints: {{ toJson .topologySpreadConstraints }}
      terminationGracePeriodSeconds: {{ .terminationGracePeriodSeconds | default 30 }}
      {{- end }}
      containers:
      {{- range $container, $settings := $own.containers }}
      - name: {{ $container }}
        image: {{ $settings.image }}
        lifecycle: {{ toJson $settings.lifecycle }}
        readinessProbe: {tcpSocket: {port: 80}}
      {{- end }}
---
apiVersion: v1
kind: Service
metadata:
  name: {{ $name }}
spec:
  selector: {{ $labels }}
  ports: [{port: 80}]
{{- end }}
