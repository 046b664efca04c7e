apiVersion: v2
name: app
version: 1.1.0
appVersion: "16.0"
