{{- $name := printf "%s-%s" .Release.Name .Chart.Name }}
{{- $labels := dict "app" .Chart.Name "release" .Release.Name | toJson }}
{{- $password := randAlphaNum 16 }}
apiVersion: v1
kind: Secret
metadata:
  name: {{ $name }}
stringData:
  password: {{ $password | quote }}
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: {{ $name }}
spec:
  {{- if not .Values.autoscaling.enabled }}
  replicas: {{ .Values.replicaCount }}
  {{- end }}
  strategy: {{ toJson .Values.strategy }}
  selector:
    matchLabels: {{ $labels }}
  template:
    metadata:
      labels: {{ $labels }}
      annotations:
        checksum/password: {{ sha256sum $password }}
    spec:
      affinity: {{ toJson .Values.affinity }}
      topologySpreadConstraints: {{ toJson .Values.topologySpreadConstraints }}
      terminationGracePeriodSeconds: {{ .Values.terminationGracePeriodSeconds }}
      containers:
      - name: app
        image: {{ .Values.image | quote }}
        lifecycle: {{ toJson .Values.lifecycle }}
        readinessProbe: {tcpSocket: {port: 80}}
        resources: {requests: {cpu: 100m}}
      {{- if .Values.persistence.enabled }}
        volumeMounts: [{name: data, mountPath: /data}]
      volumes: [{name: data, persistentVolumeClaim: {claimName: data}}]
      {{- end }}
---
apiVersion: v1
kind: Service
metadata:
  name: {{ $name }}
spec:
  selector: {{ $labels }}
  ports: [{port: 80}]
{{- with .Values.podDisruptionBudget }}
{{- if .enabled }}
---
apiVersion: {{ $.Capabilities.APIVersions.Has "policy/v1/PodDisruptionBudget" | ternary "policy/v1" "policy/v1beta1" }}
kind: PodDisruptionBudget
metadata:
  name: {{ $name }}
spec:
  {{- with .minAvailable }}
  minAvailable: {{ . }}
  {{- end }}
  {{- with .maxUnavailable }}
  maxUnavailable: {{ . }}
  {{- end }}
  selector:
    matchLabels: {{ $labels }}
{{- end }}
{{- end }}
{{- if .Values.autoscaling.enabled }}
---
apiVersion: autoscaling/v2
kind: HorizontalPodAutoscaler
metadata:
  name: {{ $name }}
spec:
  scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: {{ $name }}}
  minReplicas: {{ .Values.autoscaling.minReplicas }}
  maxReplicas: {{ .Values.autoscaling.maxReplicas }}
{{- end }}
