{{- /* Renders the other templates once for each request. Each text is printed once, and then has a number. */}}
{{- define "kindwalk.idle" }}
  {{- $_ := set . "KindwalkIdle" true }}
  {{- range .Subcharts }}{{ include "kindwalk.idle" . }}{{ end }}
{{- end }}

{{- define "kindwalk.contexts" }}
  {{- $chart := .original.Chart }}
  {{- if and .shared.digest (eq .name .shared.name) }}
    {{- $chart = dict "Name" $chart.Name "Version" (print $chart.Version .shared.digest) "AppVersion" $chart.AppVersion "Annotations" $chart.Annotations "Description" $chart.Description "IsRoot" true }}
  {{- end }}
  {{- $context := dict "Chart" $chart "Files" .original.Files "Values" .values "Release" .shared.release "Capabilities" .shared.capabilities "Subcharts" dict }}
  {{- $_ := set .shared.contexts .name $context }}
  {{- range $alias, $subchart := .original.Subcharts }}
    {{- $name := print $.name "/charts/" $alias }}
    {{- include "kindwalk.contexts" (dict "shared" $.shared "original" $subchart "name" $name "values" (get $.values $alias | default dict)) }}
    {{- $_ := set $context.Subcharts $alias (get $.shared.contexts $name) }}
  {{- end }}
{{- end }}

{{- define "kindwalk.render" }}
  {{- $batch := first . }}{{ $request := last . }}{{ $root := $batch.root }}
  {{- $values := fromJson $batch.values }}
  {{- range $request.changes }}
    {{- $map := $values }}
    {{- range .parents }}
      {{- if not (kindIs "map" (get $map .)) }}{{ $_ := set $map . dict }}{{ end }}
      {{- $map = get $map . }}
    {{- end }}
    {{- if kindIs "invalid" .value }}{{ $_ := unset $map .name }}
    {{- else if .isInteger }}{{ $_ := set $map .name (int64 .value) }}
    {{- else }}{{ $_ := set $map .name .value }}{{ end }}
  {{- end }}
  {{- $own := $root.Capabilities }}{{ $full := print $own.KubeVersion.Version $request.vendor }}
  {{- $version := dict "Version" $full "GitVersion" $full "Major" $own.KubeVersion.Major "Minor" $own.KubeVersion.Minor }}
  {{- $capabilities := dict "KubeVersion" $version "APIVersions" $own.APIVersions "HelmVersion" $own.HelmVersion "KindwalkAPIs" $request.apis }}
  {{- $release := dict "Name" $request.release "Namespace" $request.namespace "Service" "Helm" "Revision" 1 "IsUpgrade" $request.isUpgrade "IsInstall" (not $request.isUpgrade) }}
  {{- $shared := dict "name" $batch.name "release" $release "capabilities" $capabilities "digest" $request.digest "contexts" dict }}
  {{- include "kindwalk.contexts" (dict "shared" $shared "original" $root "name" $batch.name "values" $values) }}
  {{- $numbers := list }}
  {{- range $request.files }}
    {{- $text := "" }}{{ $context := get $shared.contexts .chart }}
    {{- if $context }}
      {{- $_ := set $context "Template" (dict "Name" .name "BasePath" (print .chart "/templates")) }}
      {{- $text = include .name $context }}
    {{- end }}
    {{- if not (hasKey $batch.texts $text) }}
      {{- $_ := set $batch.texts $text (len $batch.texts) }}
#text {{ toRawJson $text }}
    {{- end }}
    {{- $numbers = append $numbers (get $batch.texts $text) }}
  {{- end }}
#request {{ toJson $numbers }}
{{- end }}

{{- $requests := (fromJson .Values.kindwalkBatch).requests }}
{{- $_ := unset .Values "kindwalkBatch" }}
{{- $batch := dict "root" . "name" .Chart.Name "values" (toJson .Values) "texts" dict }}
{{- include "kindwalk.idle" . }}
