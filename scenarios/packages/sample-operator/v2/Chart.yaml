apiVersion: v2
name: sample-operator
description: A small operator that labels nodes and reports on its NodeProfiles.
version: 2.0.0
