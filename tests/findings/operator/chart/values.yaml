# Any of: stale, pair, panics, gives-up, rolls, strict and asleep. operator.sh says what each does.
bugs: []
# Stands for the operator's release.
edition: one
