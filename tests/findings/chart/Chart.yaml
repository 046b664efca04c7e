apiVersion: v2
name: anything
description: Holds what its values say, so that a scenario shows each package beside its steps.
version: 1.0.0
