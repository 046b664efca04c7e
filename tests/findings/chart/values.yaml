# Whole objects. Their text may use Helm's templates.
objects: []
# Cluster-scoped CRDs under test.example.org: a kind, and the name of its one field.
crds: {}
# ConfigMaps: a name, and its data.
configMaps: {}
# Deployments: a name, and the label that selects its pods.
deployments: {}
# Hook Jobs that only print: a phase, and more of the pod's spec.
hooks: {}
