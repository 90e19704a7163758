{{/* The start of every object's name. It leaves room for a group's, within a Service's 63 characters. */}}
{{- define "natter.name" -}}
{{ .Release.Name | trunc 46 | trimSuffix "-" }}
{{- end }}

{{/* The labels of all of a release's pods. Selectors are made of them, so they may never change. */}}
{{- define "natter.labels" -}}
app.kubernetes.io/name: natter
app.kubernetes.io/instance: {{ .Release.Name | quote }}
{{- end }}

{{/* The labels of one group's pods. It takes a list of the root and the group's name. */}}
{{- define "natter.groupLabels" -}}
{{ include "natter.labels" (first .) }}
app.kubernetes.io/component: {{ last . | quote }}
{{- end }}

{{/* Not empty for a group that clients reach. */}}
{{- define "natter.serves" -}}
{{ if or (has "gateway" .roles) (has "api" .roles) }}yes{{ end }}
{{- end }}
