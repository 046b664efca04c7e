apiVersion: v2
name: greeter
description: A package with the usual kinds of object and no life-cycle fault.
version: 1.0.0
