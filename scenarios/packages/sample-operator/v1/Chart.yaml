apiVersion: v2
name: sample-operator
description: A small operator that labels nodes and reports on its NodeProfiles.
version: 1.0.0
