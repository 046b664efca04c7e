apiVersion: v2
name: boxes
description: A small operator, with a fault for each rule that its values switch on.
version: 1.0.0
