apiVersion: v2
name: app
version: 2.0.0
dependencies:
  - {name: db, version: 1.0.0, alias: store, condition: store.enabled}
