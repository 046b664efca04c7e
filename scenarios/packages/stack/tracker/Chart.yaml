apiVersion: v2
name: tracker
version: 1.0.0
