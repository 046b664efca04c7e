apiVersion: v2
name: device-policy
description: Two kinds of policy, of which a cluster may have only one.
version: 1.0.0
