kindwalk: 1
title: Only what a package's own step did is blamed on it
packages:
  app: {chart: ../chart, release: app, via: kubectl, values: {configMaps: {edited: {a: one}, deleted: {}}}}
  random: {chart: ../chart, release: random, values: {configMaps: {random: {a: one, token: "{{ randAlpha 20 }}"}}}}
  hooked: {chart: ../chart, release: hooked, namespace: hooked, values: {hooks: {post-delete: {}}}}
  tested:
    chart: ../chart
    release: tested
    values:
      objects:
        - {apiVersion: v1, kind: Pod, metadata: {name: test, annotations: {helm.sh/hook: test}}, spec: {restartPolicy: Never, containers: [{name: c, image: busybox}]}}
  operator: {chart: ../chart, release: operator, values: {configMaps: {operator: {}}}}
steps:
  - {name: Install app, install: app}
  - name: The user edits it
    run: |
      kubectl patch configmap edited --patch 'data: {a: mine, b: mine}'
      kubectl delete configmap deleted
  - {name: Put it back, install: app}

  - {name: Install random, install: random}
  - {name: The user edits another field, run: "kubectl patch configmap random --field-manager helm --patch 'data: {b: mine}'"}
  - {name: Install random again, install: random}

  - {name: Install hooked, install: hooked}
  - {name: Delete hooked with its namespace, delete: {package: hooked, namespace: delete}}
  - {name: Install hooked again, install: hooked}
  - {name: Run the hook first, hooks: {package: hooked, phase: post-delete}}
  - {name: Delete the namespace afterwards, delete: {package: hooked, hooks: false, namespace: delete}}

  - {name: Install tested, install: tested}
  - {name: Test it, hooks: {package: tested, phase: test}}
  - {name: Delete tested, delete: tested}

  - name: Install operator
    as: {install: operator}
    run: for name in kubevirt helm-controller; do kubectl create configmap first-$name --from-literal a=1 --field-manager $name; done
  - name: Its controllers write while the user does
    run: |
      for name in kubevirt helm-controller; do kubectl create configmap by-$name --from-literal a=1 --field-manager $name; done
      kubectl create configmap by-the-user --from-literal a=1
  - {name: Delete operator, run: kubectl delete configmap first-kubevirt first-helm-controller, as: {delete: operator}}

  - {name: Have the delete refused, run: echo denied; exit 1, as: {delete: app}, exit: nonzero, expect: [output: {contains: denied}]}
finally:
  - {name: Fail half way, run: kubectl delete configmap deleted; exit 1, as: {delete: app}}
  - {name: Delete it badly, run: "true", as: {delete: app}}
