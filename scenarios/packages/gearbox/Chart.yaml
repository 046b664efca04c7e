apiVersion: v2
name: gearbox
description: Three hooks that each look fine and are not, unless mended is set.
version: 1.0.0
