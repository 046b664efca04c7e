//! The rules on manifests judge rendered text, with no walk and no API server.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use crate::finding::renders::{judge_render, judge_renders};
use crate::finding::{Draft, Judge, RULES, Rule};
use crate::manifest::{Contents, Declared, FurtherRenders, Installation, split};

/// No rule finds anything in it.
const SOUND: &str = "
apiVersion: apps/v1
kind: Deployment
metadata: {name: web}
spec:
  replicas: 2
  strategy: {type: Recreate}
  template:
    metadata: {labels: {app: web}}
    spec:
      hostNetwork: false
      volumes: [{name: data, persistentVolumeClaim: {claimName: data}}]
      containers: [{name: web, image: web, ports: [containerPort: 8080], volumeMounts: [{name: data, mountPath: /data}]}]
---
apiVersion: v1
kind: PersistentVolumeClaim
metadata: {name: data}
spec: {accessModes: [ReadWriteOnce]}
---
apiVersion: v1
kind: Service
metadata: {name: web}
spec: {selector: {app: web}, ports: [{port: 80, targetPort: 8080}]}
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata: {name: web}
spec: {podSelector: {}, ingress: [ports: [port: 8080]]}
---
apiVersion: batch/v1
kind: Job
metadata:
  name: migrate
  annotations: {helm.sh/hook: post-install, helm.sh/hook-delete-policy: before-hook-creation}
spec:
  template:
    metadata: {labels: {app: migrate}}
    spec: {restartPolicy: Never, containers: [{name: migrate, envFrom: [secretRef: {name: login}]}]}
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata: {name: web}
spec: {minAvailable: 1, selector: {matchLabels: {app: web}}}
---
apiVersion: autoscaling/v2
kind: HorizontalPodAutoscaler
metadata: {name: web}
spec: {minReplicas: 2, maxReplicas: 2, scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: web}}
---
apiVersion: v1
kind: Secret
metadata: {name: login}
stringData: {password: fixed}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata: {name: reader-$NAMESPACE}
rules: [{apiGroups: [''], resources: [configmaps], verbs: [get]}]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata: {name: reader}
roleRef: {kind: ClusterRole, name: reader-$NAMESPACE}
";

const CRD: &str = "---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: gears.example.org}
spec:
  group: example.org
  names: {kind: Gear}
  scope: Namespaced
  versions:
    - {name: v1, served: true, storage: true, schema: {openAPIV3Schema: {properties: {size: {}}}}}
";

/// A rule, what to replace in a sound text so that it alone is raised, and its message.
type Fault = (&'static str, [&'static str; 2], &'static str);

const IN_ONE_VERSION: [Fault; 9] = [
    (
        "hook-blocks-retry",
        ["before-hook-creation", "hook-succeeded"],
        "The next try cannot run a hook again: job/shop/migrate stays once it has failed, and its \
         delete policy lacks `before-hook-creation`.",
    ),
    (
        "hook-needs-later-object",
        ["post-install", "pre-install"],
        "The pre-install hook job/shop/migrate needs secret/shop/login, which is made only after that hook.",
    ),
    (
        "policy-blocks-service",
        ["[port: 8080]", "[port: 80]"],
        "Where policies are enforced, networkpolicy/shop/web admits nothing to the port 8080 of \
         deployment/shop/web, which service/shop/web sends to.",
    ),
    (
        "rollout-shares-volume",
        ["Recreate", "RollingUpdate"],
        "A rollout can hang: deployment/shop/web keeps its old pod until a new one is ready, and \
         only one node can mount persistentvolumeclaim/shop/data.",
    ),
    (
        "selector-overlaps",
        ["app: migrate", "app: web"],
        "The selector of service/shop/web also fits the pods of job/shop/migrate, which do not serve the port 8080.",
    ),
    (
        "blocks-drain",
        ["minAvailable: 1", "minAvailable: 2"],
        "Even with all pods healthy, poddisruptionbudget/shop/web allows no eviction: \
         spec.minAvailable is 2, with 2 pods of deployment/shop/web.",
    ),
    (
        "replicas-fight-autoscaler",
        ["maxReplicas: 2", "maxReplicas: 5"],
        "The package sets spec.replicas of deployment/shop/web to 2, though \
         horizontalpodautoscaler/shop/web scales it.",
    ),
    (
        "render-not-repeatable",
        ["fixed", "$RANDOM"],
        "The chart does not render the same each time: secret/shop/login differs at \
         stringData.password from one render to the next.",
    ),
    (
        "second-release-collides",
        ["reader-$NAMESPACE", "reader"],
        "A release of the same name in another namespace would also claim clusterrole/reader.",
    ),
];

const BETWEEN_VERSIONS: [Fault; 4] = [
    (
        "service-port-changed",
        ["port: 80,", "port: 81,"],
        "In the new version, service/shop/web has the port 81 in place of 80.",
    ),
    (
        "crd-breaking-change",
        ["size: {}", "count: {}"],
        "In the new version, crd/gears.example.org drops the field size in v1.",
    ),
    (
        "pod-security-regressed",
        ["hostNetwork: false", "hostNetwork: true"],
        "The old version met the Pod Security level baseline, and the new one needs privileged: \
         deployment/shop/web has hostNetwork: true.",
    ),
    (
        "rbac-grows",
        ["verbs: [get]", "verbs: [get, list]"],
        "The new version may also list configmaps in shop.",
    ),
];

/// As a chart would render it, twice for `shop` and once for another namespace.
fn render(template: &str) -> Declared {
    let [first, second, elsewhere] = [("shop", "a"), ("shop", "b"), ("other", "c")].map(|it| {
        let text = template.replace("$NAMESPACE", it.0);
        split(text.replace("$RANDOM", it.1).as_bytes(), "chart").unwrap()
    });
    let installation = Installation {
        release: "app".into(),
        namespace: "shop".into(),
    };
    let scopes = BTreeMap::from([("clusterrole".into(), false)]);
    let contents = Contents::new(first, Vec::new(), &installation, &scopes).unwrap();
    let further = FurtherRenders {
        first: None,
        second,
        elsewhere,
        other_namespace: "other",
    };
    Declared {
        variation: Some(Arc::new(further.variation(&contents, &scopes))),
        ..contents.declared(&scopes)
    }
}

fn said(raised: Vec<(&Rule, Draft)>) -> Vec<(&'static str, String)> {
    let said = |(rule, draft): (&Rule, Draft)| (rule.id, draft.text().message);
    raised.into_iter().map(said).collect()
}

#[track_caller]
fn assert_cover(faults: &[Fault], is_of_the_kind: fn(&Judge) -> bool) {
    let rules = RULES.iter().filter(|rule| is_of_the_kind(&rule.judge));
    assert_eq!(
        BTreeSet::from_iter(faults.iter().map(|(rule, ..)| *rule)),
        BTreeSet::from_iter(rules.map(|rule| rule.id)),
        "each rule of this kind needs a fault here"
    );
}

#[test]
fn each_rule_on_one_version_judges_rendered_text() {
    assert_cover(&IN_ONE_VERSION, |it| matches!(it, Judge::Manifests(_)));
    assert_eq!(said(judge_render(&render(SOUND))), []);
    for (rule, [sound, faulty], message) in IN_ONE_VERSION {
        let raised = judge_render(&render(&SOUND.replace(sound, faulty)));
        assert_eq!(said(raised), [(rule, message.to_owned())]);
    }
}

#[test]
fn each_rule_on_two_versions_judges_rendered_text() {
    assert_cover(&BETWEEN_VERSIONS, |it| matches!(it, Judge::Versions(_)));
    let text = [SOUND, CRD].concat();
    let old = render(&text);
    let harmless = text.replace("size: {}", "size: {}, count: {}");
    assert_eq!(said(judge_renders(&old, &render(&harmless))), []);
    for (rule, [sound, faulty], message) in BETWEEN_VERSIONS {
        let raised = judge_renders(&old, &render(&text.replace(sound, faulty)));
        assert_eq!(said(raised), [(rule, message.to_owned())]);
    }
}

#[test]
fn the_violations_of_two_renders_are_compared_as_data() {
    let draft = |text: &str| judge_render(&render(text)).remove(0).1;
    let faulty = SOUND.replace("minAvailable: 1", "minAvailable: 2");
    let is_same_after =
        |from, to| draft(&faulty).has_same_violations(&draft(&faulty.replace(from, to)));
    assert!(is_same_after("image: web", "image: other"));
    assert!(!is_same_after("minAvailable: 2", "minAvailable: 3"));
}
