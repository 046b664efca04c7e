apiVersion: toys.example.org/v1
kind: Box
metadata: {name: plain}
spec: {size: 1, colour: red}
