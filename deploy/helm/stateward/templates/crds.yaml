{{- /* Not in crds/, where Helm would neither upgrade them nor leave out those of other providers. */}}
{{- if .Values.crds.install }}
{{- range $provider := .Values.providers }}
{{- range $path, $_ := $.Files.Glob (printf "generated/%s/crds/*.yaml" $provider) }}
{{- $crd := $.Files.Get $path | fromYaml }}
{{- $existing := lookup $crd.apiVersion $crd.kind "" $crd.metadata.name }}
{{- $marks := dig "metadata" "annotations" dict $existing }}
{{- $isOurs := and (eq (get $marks "meta.helm.sh/release-name") $.Release.Name) (eq (get $marks "meta.helm.sh/release-namespace") $.Release.Namespace) }}
{{- if or (not $existing) $isOurs }}
{{- /* Deleting a CRD deletes its objects. */}}
{{- $_ := set $crd.metadata "annotations" (dict "helm.sh/resource-policy" "keep" "argocd.argoproj.io/sync-options" "Prune=false,Delete=false" "kustomize.toolkit.fluxcd.io/prune" "disabled") }}
---
{{ toYaml $crd }}
{{- end }}
{{- end }}
{{- end }}
{{- end }}
