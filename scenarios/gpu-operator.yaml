kindwalk: 1
title: Upgrade and delete the GPU Operator
about: >-
  NVIDIA's GPU Operator is installed at ${{ from }}, upgraded to ${{ to }} and deleted. The chart is rendered and
  applied with kubectl, and each hook is a step of its own, so the report shows what each one really does.
  ${{ setting }}
tags: [network]
notCovered:
  - No GPU was present, so the operator started no driver, container toolkit or device plugin.
# For local charts: --set repo= --set oldChart=PATH --set newChart=PATH, and --set 'images=[A,B]' for local images.
vars:
  repo: https://helm.ngc.nvidia.com/nvidia
  oldChart: gpu-operator
  newChart: gpu-operator
  from: v26.3.3
  to: v26.7.0
  images: []
  setting: The charts and images are the published ones.
cluster:
  containers: true
  images: ${{ images }}
packages:
  old: &gpu
    chart: ${{ oldChart }}
    repo: ${{ repo }}
    version: ${{ from }}
    release: gpu-operator
    namespace: gpu-operator
    via: kubectl
  new:
    <<: *gpu
    chart: ${{ newChart }}
    version: ${{ to }}
steps:
  - name: Install the old version
    note: The chart includes node-feature-discovery, which labels the node. How many labels it adds depends on the host.
    install: old
    timeout: 10m
    expect:
      - {crds: &all ["*.nvidia.com", "*.nfd.k8s-sigs.io"], count: 5}
      - {crds: "*.nvidia.com", generations: {clusterpolicies.nvidia.com: 1, nvidiadrivers.nvidia.com: 1}}
      - {nodeLabels: feature.node.kubernetes.io/, count: ">= 1", within: 3m, save: before}
      - {object: clusterpolicy/cluster-policy, has: {status: {state: ready}}, within: 3m}

  - name: Run the pre-upgrade hook
    note: >-
      Helm never upgrades what is under crds/, so the chart has a Job to do it. The Job applies six of the new
      version's eight CRDs, and after a plain helm upgrade the other two never arrive.
    hooks: {package: new, phase: pre-upgrade}
    timeout: 10m
    expect:
      - output: {contains: Successfully applied 6 CRD(s)}
      - {crds: *all, count: 6}
      - crds: "*.nvidia.com"
        generations: {clusterpolicies.nvidia.com: 2, nvidiadrivers.nvidia.com: 2, gpuclusters.nvidia.com: 1}
      - finding: hook-misses-crds
        subjects: [crd/computedomains.resource.nvidia.com, crd/computedomaincliques.resource.nvidia.com]

  - name: Apply the new version with all its CRDs
    note: The two missing CRDs arrive, and those that the hook applied do not move again.
    upgrade: {package: new, hooks: false, crds: apply}
    timeout: 10m
    expect:
      - {crds: *all, count: 8, match: new}
      - crds: "*.nvidia.com"
        generations:
          clusterpolicies.nvidia.com: 2
          nvidiadrivers.nvidia.com: 2
          gpuclusters.nvidia.com: 1
          computedomains.resource.nvidia.com: 1
          computedomaincliques.resource.nvidia.com: 1
      - {object: clusterpolicy/cluster-policy, has: {status: {state: ready}}, within: 3m}
      - {nodeLabels: feature.node.kubernetes.io/, sameAs: before}
      - {objects: gpuclusters.nvidia.com, count: 0}

  - name: Run the pre-delete hook
    note: The Job logs that it deleted a GPUCluster, although none existed.
    hooks: {package: new, phase: pre-delete}
    expect:
      - output: {contains: GPUCluster gpu-cluster deleted}
      - finding: hook-no-effect

  - name: Delete the objects
    note: The operator and node-feature-discovery go, and the node labels stay until the last hook has run.
    delete: {package: new, hooks: false}
    expect:
      - {objects: pods, namespace: gpu-operator, count: 0}
      - {nodeLabels: feature.node.kubernetes.io/, sameAs: before}

  - name: Run the post-delete hook
    note: The Job prunes the node labels. The CRDs, the namespace and the leader Leases remain.
    hooks: {package: new, phase: post-delete}
    expect:
      - {nodeLabels: feature.node.kubernetes.io/, count: 0}
      - {crds: *all, count: 8}
      - leftovers: {allow: ["crd/*", namespace/gpu-operator, "lease/*"]}
