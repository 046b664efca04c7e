apiVersion: v2
name: failing
version: 1.0.0
