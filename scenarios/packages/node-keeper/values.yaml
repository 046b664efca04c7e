# Lifts every cordon, not only those that the controller made.
undoCordon: false
