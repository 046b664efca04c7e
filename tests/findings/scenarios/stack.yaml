kindwalk: 1
title: Lists of packages, and who owns what in a stack
packages:
  operator:
    render: cat ../stack/operator.yaml
    namespace: operator
  app: {kustomize: ../stack/app/default, namespace: shop, images: {controller: "localhost:5001/app:dev"}}
  misnamed: {kustomize: ../stack/app/default, images: {manager: "app:dev"}}
  web: {chart: ../../../scenarios/packages/stack/web, namespace: shop}
setup:
  - include: ../stack/prerequisite.yaml
steps:
  - name: Install the stack
    install: [operator, app, web]
    expect:
      - {object: deployment/app, namespace: shop, has: {spec: {template: {spec: {containers: [image: "localhost:5001/app:dev"]}}}}}
      - changes: {created: [serviceaccount/operator/operator, deployment/shop/app, deployment/shop/web]}
      - output: {contains: [serviceaccount/operator created, "NAME: web"]}
  - {name: Left out, if: 'kubernetes.startsWith("0.")', run: exit 1}
  - name: The operator makes a CRD while another release is upgraded
    run: kubectl --as system:serviceaccount:operator:operator create -f ../stack/late-crd.yaml
    as: {upgrade: app}
  - {name: Delete the other release, delete: app}
  - name: Upgrade every release
    upgrade: "*"
    expect: [{object: deployment/app, namespace: shop, absent: true, throughout: true}]
  - name: Undeploy with a script
    run: |
      helm uninstall web --namespace shop --wait
      kubectl delete --namespace operator -f ../stack/operator.yaml
    as: {delete: "*"}
    expect: [{object: configmap/catalogue, namespace: default}]
finally:
  - name: A check is broken by the first package of a list
    install: [app, web]
    expect: [{object: deployment/app, namespace: shop, absent: true, throughout: true}]
  - name: A list stops at the package that fails
    install: [web, misnamed, operator]
  - name: Delete every release
    delete: "*"
    expect: [{object: configmap/catalogue, namespace: default, absent: true}]
  - {name: Delete again, delete: "*"}
  - {name: Delete if there is any, delete: {package: "*", optional: true}}
