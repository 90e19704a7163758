{{- range $name, $group := .Values.groups }}
{{- $labels := include "natter.groupLabels" (list $ $name) }}
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: {{ include "natter.name" $ }}-{{ $name }}
  labels: {{- $labels | nindent 4 }}
spec:
  maxUnavailable: 1
  {{- /* No node is ready while NATS or Postgres is down, and that should not keep a host from being emptied. */}}
  unhealthyPodEvictionPolicy: AlwaysAllow
  selector:
    matchLabels: {{- $labels | nindent 6 }}
{{- end }}
