{{- if .Values.rbac.create }}
{{- range $provider := .Values.providers }}
{{- $rights := $.Files.Get (printf "generated/%s/rights.yaml" $provider) | fromYaml }}
{{- $name := printf "%s:%s" (include "stateward.globalName" $) $provider }}
{{- if eq $.Values.rbac.scope "namespace" }}
{{- range $namespace := $.Values.namespaces }}
{{- include "stateward.role" (dict "root" $ "name" $name "namespace" $namespace "rules" $rights.namespaced) }}
{{- end }}
{{- if $.Values.rbac.clusterReads }}
{{- include "stateward.role" (dict "root" $ "name" $name "rules" $rights.clusterWide) }}
{{- end }}
{{- $keyNamespace := $.Values.atlas.globalSecretNamespace }}
{{- if and (eq $provider "atlas") $keyNamespace (not (has $keyNamespace $.Values.namespaces)) }}
{{- $rule := dict "apiGroups" (list "") "resources" (list "secrets") "verbs" (list "get" "list" "watch") }}
{{- include "stateward.role" (dict "root" $ "name" $name "namespace" $keyNamespace "rules" (list $rule)) }}
{{- end }}
{{- else }}
{{- include "stateward.role" (dict "root" $ "name" $name "rules" (concat $rights.namespaced $rights.clusterWide)) }}
{{- end }}
{{- end }}
{{- end }}
