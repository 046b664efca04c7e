# Values that Kubernetes takes, by the name of a key or of the field that it goes into. The first that fits counts.
# A name is a regular expression for the last words of the key, in lower case. MARK is replaced by a word made from the key.
# Each list and map has two entries, since one hides a wrong indentation.
- name: tolerations
  value:
    - {key: MARKa, operator: Exists, effect: NoSchedule}
    - {key: MARKb, operator: Equal, value: MARK, effect: NoExecute}
# "true" shows where a value is printed without quotes.
- name: annotations|labels|nodeselectors?
  value: {example.com/MARKa: MARK, example.com/MARKb: "true"}
- {name: sessionaffinity, value: ClientIP}
- name: nodeaffinity
  value: &node-affinity
    requiredDuringSchedulingIgnoredDuringExecution:
      nodeSelectorTerms:
        - matchExpressions: [{key: MARKa, operator: Exists}, {key: MARKb, operator: Exists}]
- name: podantiaffinity|podaffinity
  value: &pod-affinity
    preferredDuringSchedulingIgnoredDuringExecution:
      - {weight: 1, podAffinityTerm: {topologyKey: MARK, labelSelector: {matchLabels: {MARK: a}}}}
- {name: affinity, value: {nodeAffinity: *node-affinity, podAntiAffinity: *pod-affinity}}
- name: topologyspreadconstraints
  value:
    - {maxSkew: 1, topologyKey: MARKa, whenUnsatisfiable: DoNotSchedule, labelSelector: {matchLabels: {MARK: a}}}
    - {maxSkew: 1, topologyKey: MARKb, whenUnsatisfiable: DoNotSchedule, labelSelector: {matchLabels: {MARK: b}}}
- name: extra(objects|deploy|manifests|resources|k8smanifests)
  value:
    - {apiVersion: v1, kind: ConfigMap, metadata: {name: MARKa}, data: {a: b}}
    - {apiVersion: v1, kind: ConfigMap, metadata: {name: MARKb}, data: {a: b}}
- name: resources
  value: {limits: {cpu: 500m, memory: 256Mi}, requests: {cpu: 100m, memory: 128Mi}}
- name: securitycontext
  value: {runAsUser: 1000, runAsGroup: 1000, seLinuxOptions: {user: MARK}}
- name: envs?froms?
  value: [{secretRef: {name: MARKa}}, {configMapRef: {name: MARKb}}]
- name: env|envs|envvars
  value: [{name: MARKa, value: "true"}, {name: MARKb, value: MARK}]
- name: volumemounts|extramounts
  value: [{name: MARKa, mountPath: /MARKa}, {name: MARKb, mountPath: /MARKb}]
- name: volumes
  value: [{name: MARKa, emptyDir: {}}, {name: MARKb, emptyDir: {}}]
- name: containers|sidecars
  value: [{name: MARKa, image: busybox}, {name: MARKb, image: busybox}]
- name: (service|headless)\w*\.(extra|additional)ports
  value: [{name: MARKa, port: 8124}, {name: MARKb, port: 8125}]
- name: (extra|additional)containerports
  value: [{name: MARKa, containerPort: 8124}, {name: MARKb, containerPort: 8125}]
- name: pullsecrets
  value: [{name: MARKa}, {name: MARKb}]
- name: hostaliases
  value: [{ip: 192.0.2.1, hostnames: [MARKa.example.com]}, {ip: 192.0.2.2, hostnames: [MARKb.example.com]}]
- name: dnsconfig
  value: {searches: [MARK.example.com], options: [{name: ndots, value: "2"}, {name: edns0}]}
- name: lifecycle|lifecyclehooks
  value: {preStop: {exec: {command: [echo, MARK]}}, postStart: {exec: {command: [echo, MARK]}}}
- name: (liveness|readiness|startup)probe
  value: {exec: {command: [echo, MARK]}, periodSeconds: 20}
- name: args|arguments|command|flags
  value: [--MARKa, --MARKb=1]
- name: strategy
  value: {type: RollingUpdate, rollingUpdate: {maxUnavailable: 1}}
- name: relabelings|relabelconfigs
  value: [{sourceLabels: [MARKa], action: drop}, {sourceLabels: [MARKb], action: keep}]
- name: (namespace|object|pod)selector
  value: {matchLabels: {MARK: a}, matchExpressions: [{key: MARK, operator: Exists}]}
- {name: sourceranges|cidrs, value: [192.0.2.0/25, 192.0.2.128/25]}
- {name: externalips, value: [192.0.2.1, 192.0.2.2]}
- {name: ipfamilies, value: [IPv4]}
- {name: accessmodes, value: [ReadWriteOnce, ReadOnlyMany]}
- {name: sessionaffinityconfig, value: {clientIP: {timeoutSeconds: 300}}}
- {name: behaviou?r, value: {scaleDown: {stabilizationWindowSeconds: 60}, scaleUp: {stabilizationWindowSeconds: 60}}}
- {name: finalizers, value: [example.com/MARKa, example.com/MARKb]}
- {name: sysctls, value: [{name: net.core.somaxconn, value: "1024"}, {name: net.ipv4.tcp_syncookies, value: "1"}]}
- {name: ingress\w*\.hosts, value: [MARK.example.com, "*.MARK.example.com"]}
- {name: hosts|hostnames|dnsnames, value: [MARKa.example.com, MARKb.example.com]}
- name: ingress\w*\.(extra)?tls
  value: [{secretName: MARKa, hosts: [MARKa.example.com]}, {secretName: MARKb, hosts: [MARKb.example.com]}]
- name: rbac\.(extra|additional)?\w*rules
  value: [{apiGroups: [""], resources: [MARKa], verbs: [get]}, {apiGroups: [""], resources: [MARKb], verbs: [get]}]

- {name: enabled?|create|hostnetwork|hostpid|hostusers|hostipc|automountserviceaccounttoken|enableservicelinks|shareprocessnamespace|readonly|optional|publishnotreadyaddresses|allocateloadbalancernodeports, value: true}
- {name: pullpolicy, value: Always}
- {name: trafficpolicy, value: Local}
- {name: trafficdistribution, value: PreferClose}
- {name: clusterip, value: None}
- {name: ip, value: 192.0.2.1}
- {name: ipfamilypolicy, value: PreferDualStack}
- {name: dnspolicy, value: ClusterFirst}
- {name: podmanagementpolicy, value: Parallel}
- {name: unhealthypodevictionpolicy, value: AlwaysAllow}
- {name: pathtype, value: Prefix}
- {name: protocol, value: TCP}
- {name: accessmode, value: ReadWriteOnce}
- {name: volumemode, value: Filesystem}
- {name: mountpropagation, value: HostToContainer}
- {name: terminationmessagepolicy, value: File}
- {name: medium, value: Memory}
- {name: nodeports?(\.\w+)?, value: 30123}
- {name: port|portnumber, value: 8123}
- {name: minavailable|maxunavailable|maxsurge|successthreshold, value: 1}
- {name: seconds|secondsafterfinished|limit|replicas|count|percentage|utilization|threshold|weight|runasuser|runasgroup|fsgroup|defaultmode|priority, value: 2}
- {name: interval|timeout|duration|period, value: 30s}
- {name: size|sizelimit|storage|memory, value: 2Gi}
- {name: cpu, value: 100m}
# YAML takes a star for an alias, unless it is quoted.
- {name: schedule, value: "*/5 * * * *"}
- {name: digest, value: "sha256:0000000000000000000000000000000000000000000000000000000000000000"}
- {name: url|uri|endpoint, value: "https://MARK.example.com"}
- {name: subpath, value: MARK}
- {name: path, value: /MARK}
- {name: host|hostname|domain|registry, value: MARK.example.com}
