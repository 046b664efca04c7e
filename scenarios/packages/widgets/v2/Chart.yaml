apiVersion: v2
name: widgets
description: One CRD under crds/, where Helm never upgrades it, and a ConfigMap.
version: 2.0.0
