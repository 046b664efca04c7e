apiVersion: v2
name: node-agent
description: A DaemonSet that labels its node and serves its version over HTTP.
version: 1.0.0
