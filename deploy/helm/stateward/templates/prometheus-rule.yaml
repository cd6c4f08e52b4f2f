{{- if .Values.prometheusRule.enabled }}
apiVersion: monitoring.coreos.com/v1
kind: PrometheusRule
metadata:
  {{- include "stateward.metadata" . | nindent 2 }}
    {{- with .Values.prometheusRule.labels }}
    {{- toYaml . | nindent 4 }}
    {{- end }}
spec:
  {{- $release := printf "namespace=%q, job=%q" .Release.Namespace (include "stateward.fullname" .) }}
  {{- .Files.Get "alerts.yaml" | replace "job=\"stateward\"" $release | trim | nindent 2 }}
{{- end }}
