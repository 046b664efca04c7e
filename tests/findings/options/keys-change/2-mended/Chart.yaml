apiVersion: v2
name: app
version: 2.0.0
appVersion: "16.0"
