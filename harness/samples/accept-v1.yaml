# Known findings.
- {rule: data-deleted, subjects: [persistentvolumeclaim/default/data, "crd/*"], reason: The guide moves the data.}
- rule: leftover-object
  subjects: configmap/shop/known
  reason: The uninstall guide says to remove it.
- {rule: blocks-drain, reason: There is one replica by design.}
