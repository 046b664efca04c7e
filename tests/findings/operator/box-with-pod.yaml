apiVersion: toys.example.org/v1
kind: Box
metadata: {name: busy}
spec: {size: 1, colour: red, image: "busybox:1.37"}
