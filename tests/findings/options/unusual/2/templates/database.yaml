# An operator makes the pods of this Service.
apiVersion: example.org/v1
kind: Database
metadata:
  name: db
spec:
  instances: 2
---
apiVersion: v1
kind: Service
metadata:
  name: db
spec:
  selector: {example.org/database: db}
  ports: [{port: 5432}]
