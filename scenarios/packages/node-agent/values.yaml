# Version 1 publishes agent.example.org/cpu; version 2 calls that label agent.example.org/machine.
version: 1
# Makes version 2 remove the label's old name.
mended: false
