# Version 1 of the controller adds a node label that version 2 does not.
version: 1
staticPolicy: true
dynamicPolicy: false
