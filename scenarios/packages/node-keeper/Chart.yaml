apiVersion: v2
name: node-keeper
description: A controller that returns nodes to service after its own maintenance.
version: 1.0.0
