# 2 adds a field to both CRDs.
version: 1
# Makes the pre-upgrade hook cover both CRDs, and the pre-delete hook name the right Gear.
mended: false
