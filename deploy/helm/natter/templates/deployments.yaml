{{- range $name, $group := .Values.groups }}
{{- $labels := include "natter.groupLabels" (list $ $name) }}
{{- $drain := ternary (int $.Values.drainSeconds) 0 (has "gateway" $group.roles) }}
{{- /* A pod is told to stop before every proxy has heard that it is going, so it first serves on for a while. */}}
{{- $linger := ternary 0 5 (empty (include "natter.serves" $group)) }}
{{- $env := mergeOverwrite (dict) ($.Values.env | default dict) ($group.env | default dict) }}
{{- range list "NATTER_ROLES" "NATTER_NODE" "NATTER_LISTEN" "NATTER_OPS_LISTEN" "NATTER_METRICS_LISTEN" "NATTER_DRAIN" "NATTER_REPLICAS" }}
{{- if hasKey $env . }}{{ fail (printf "%s in env would do nothing, since the chart gives that flag itself: see values.yaml" .) }}{{ end }}
{{- end }}
{{- $scheme := ternary "HTTP" "HTTPS" (empty $env.NATTER_TLS_CERT) }}
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: {{ include "natter.name" $ }}-{{ $name }}
  labels: {{- $labels | nindent 4 }}
spec:
  replicas: {{ int $group.replicas }}
  selector:
    matchLabels: {{- $labels | nindent 6 }}
  strategy:
    rollingUpdate: {maxSurge: 1, maxUnavailable: 0}
  {{- /* A rollout does not wait for a pod that is stopping. This pause keeps it from draining many at once. */}}
  minReadySeconds: {{ add $drain 5 }}
  progressDeadlineSeconds: {{ add $drain 600 }}
  template:
    metadata:
      labels: {{- $labels | nindent 8 }}
      {{- with $.Values.podAnnotations }}
      annotations: {{- toYaml . | nindent 8 }}
      {{- end }}
    spec:
      terminationGracePeriodSeconds: {{ add $linger $drain 30 }}
      {{- /* Or a Service whose name begins with natter would add NATTER_ variables. */}}
      enableServiceLinks: false
      automountServiceAccountToken: false
      {{- with $.Values.serviceAccountName }}
      serviceAccountName: {{ quote . }}
      {{- end }}
      {{- with $.Values.imagePullSecrets }}
      imagePullSecrets:
        {{- range . }}
        - name: {{ quote . }}
        {{- end }}
      {{- end }}
      {{- with $.Values.nodeSelector }}
      nodeSelector: {{- toYaml . | nindent 8 }}
      {{- end }}
      {{- with $.Values.tolerations }}
      tolerations: {{- toYaml . | nindent 8 }}
      {{- end }}
      topologySpreadConstraints:
        - topologyKey: kubernetes.io/hostname
          maxSkew: 1
          whenUnsatisfiable: ScheduleAnyway
          labelSelector:
            matchLabels: {{- $labels | nindent 14 }}
      securityContext:
        runAsNonRoot: true
        runAsUser: 65532
        runAsGroup: 65532
        fsGroup: 65532
        seccompProfile: {type: RuntimeDefault}
      containers:
        - name: natter
          image: {{ quote $.Values.image }}
          args:
            - serve
            - --roles={{ join "," $group.roles }}
            - --node=$(POD_NAME)
            - --listen=:8080
            {{- /* The console and pprof have no login, so only kubectl port-forward reaches them. */}}
            - --ops-listen=127.0.0.1:8081
            - --metrics-listen=:8082
            - --drain={{ $drain }}s
            - --replicas={{ int $.Values.natsReplicas }}
            {{- if and $.Values.files (has "api" $group.roles) }}
            - {{ print "--files=" $.Values.files | quote }}
            {{- end }}
          env:
            - name: POD_NAME
              valueFrom:
                fieldRef: {fieldPath: metadata.name}
            {{- range $variable, $value := $env }}
            - name: {{ quote $variable }}
              value: {{ quote $value }}
            {{- end }}
          envFrom:
            {{- range concat ($.Values.secrets | default list) ($group.secrets | default list) }}
            - secretRef: {name: {{ quote . }}}
            {{- end }}
          ports:
            - {name: http, containerPort: 8080}
            - {name: metrics, containerPort: 8082}
          {{- /* This passes while the node waits for NATS or Postgres, which a restart would not bring back. */}}
          livenessProbe:
            httpGet: {path: /healthz, port: http, scheme: {{ $scheme }}}
            periodSeconds: 10
            timeoutSeconds: 5
            failureThreshold: 6
          {{- /* Plain /readyz fails on every node at once when a single partition stops. */}}
          readinessProbe:
            httpGet: {path: "/readyz?any", port: http, scheme: {{ $scheme }}}
            periodSeconds: 3
            timeoutSeconds: 3
            failureThreshold: 3
          {{- if $linger }}
          lifecycle:
            preStop:
              sleep: {seconds: {{ $linger }}}
          {{- end }}
          resources: {{- $group.resources | default $.Values.resources | toYaml | nindent 12 }}
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: {drop: [ALL]}
          volumeMounts:
            {{- /* An upload of unknown length waits in a temporary file. */}}
            - {name: tmp, mountPath: /tmp}
            {{- if $.Values.secretFiles }}
            - {name: secret-files, mountPath: /etc/natter, readOnly: true}
            {{- end }}
      volumes:
        - {name: tmp, emptyDir: {}}
        {{- with $.Values.secretFiles }}
        - name: secret-files
          secret: {secretName: {{ quote . }}}
        {{- end }}
{{- end }}
