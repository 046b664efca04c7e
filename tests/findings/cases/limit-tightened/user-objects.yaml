apiVersion: tight.example.org/v1
kind: Widget
metadata: {name: mine}
spec: {size: 3}
