kindwalk: 1
title: A controller undoes a manual cordon
about: >-
  The node keeper returns nodes to service after its own maintenance. The faulty one lifts every cordon, including
  one that a person has just made. A check that looks once can miss that, and a check that must hold cannot. With
  --set undoCordon=true the mend is left out, and the last step fails and says when the cordon went.
tags: [case]
notCovered:
  - No controller ran in a container. Each of its passes was a script that a step ran.
vars:
  undoCordon: false
  hold: 3s
packages:
  faulty: {chart: ../packages/node-keeper, values: {undoCordon: true}}
  mended: {chart: ../packages/node-keeper, values: {undoCordon: "${{ undoCordon }}"}}
steps:
  - name: Install the faulty controller
    install: faulty

  - name: Cordon the node and lose the cordon
    note: kubectl reports the cordon, and the controller's next pass lifts it.
    run: &cordon |
      kubectl cordon --selector kubernetes.io/hostname
      sh ../packages/node-keeper/reconcile.sh default
    expect:
      - output: {contains: cordoned}
      - object: node/${{ node }}
        has: {metadata: {labels: {node-keeper.example.org/state: in-service}}, spec: {unschedulable: null}}

  - name: Upgrade to the mended controller
    note: It lifts only the cordons that it made itself.
    upgrade: mended

  - name: Cordon the node and keep the cordon
    note: The cordon must last from the moment it is made, through the controller's pass and beyond.
    run: *cordon
    expect:
      - object: node/${{ node }}
        has: {spec: {unschedulable: true}}
        holds: ${{ hold }}
        within: 5s
      # On a slow machine the pass may come after the hold has ended.
      - {object: "node/${{ node }}", has: {spec: {unschedulable: true}}, within: 1s}
