apiVersion: v1
kind: Service
metadata:
  name: {{ include "natter.name" . }}-metrics
  labels: {{- include "natter.groupLabels" (list . "metrics") | nindent 4 }}
spec:
  {{- /* It lists every node, for Prometheus to find. One that is not ready has the most to tell. */}}
  clusterIP: None
  publishNotReadyAddresses: true
  selector: {{- include "natter.labels" . | nindent 4 }}
  ports:
    - {name: metrics, port: 8082, targetPort: metrics}
{{- range $name, $group := .Values.groups }}
{{- if include "natter.serves" $group }}
{{- $labels := include "natter.groupLabels" (list $ $name) }}
---
apiVersion: v1
kind: Service
metadata:
  name: {{ include "natter.name" $ }}-{{ $name }}
  labels: {{- $labels | nindent 4 }}
spec:
  selector: {{- $labels | nindent 4 }}
  ports:
    - {name: http, port: 8080, targetPort: http}
{{- end }}
{{- end }}
