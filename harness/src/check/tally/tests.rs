use std::path::Path;
use std::sync::Arc;

use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use serde_json::json;

use super::*;
use crate::model::{Kind, KindStore, StoreState};
use crate::scenario::{ClusterCheck, Overrides, Subject, from_text};

const CHECKS: [&str; 6] = [
    "{objects: cm, namespace: '*', cel: self.data.size < 9}",
    "{objects: cm, namespace: a, selector: picked, count: '>= 2'}",
    "{objects: cm, namespace: '*', count: '< 4', has: {data: {size: 1}}}",
    "{objects: cm, namespace: b, selector: picked, count: 0}",
    "{object: cm/n0, namespace: '*', has: {data: {size: 1}}}",
    "{object: cm/n1, namespace: a, absent: true}",
];

fn check(text: &str) -> ClusterCheck {
    let scenario = format!("kindwalk: 1\nsteps: [{{name: a, expect: [{text}]}}]");
    let plans = from_text(&scenario, "s", Path::new("."), &Overrides::default()).unwrap();
    match &plans[0].scenario.steps[0].expect[0].subject {
        Subject::Cluster(check) => check.clone(),
        other => panic!("{other:?}"),
    }
}

fn config_maps() -> Kind {
    Kind {
        group: String::new(),
        version: "v1".into(),
        kind: "ConfigMap".into(),
        plural: "configmaps".into(),
        aliases: vec!["cm".into()],
        categories: Vec::new(),
        namespaced: true,
        watchable: true,
    }
}

fn config_map(namespace: &str, number: usize, size: usize, is_picked: bool) -> Arc<Object> {
    let labels = if is_picked {
        json!({"picked": ""})
    } else {
        json!({})
    };
    let metadata = json!({"namespace": namespace, "name": format!("n{number}"), "labels": labels});
    let body = json!({"metadata": metadata, "data": {"size": size}});
    Arc::new(Object::new(&config_maps(), body))
}

/// How often the tally asked for a judgement. It must never have missed a turn.
fn judgements(check: &ClusterCheck, deltas: &[Delta]) -> usize {
    let judge = Judge {
        check,
        saved: None,
        package_crds: &[],
    };
    let mut now = Snapshot::default();
    now.apply(&Delta::KindStore(KindStore {
        kind: config_maps().into(),
        state: StoreState::Current,
        objects: Default::default(),
    }));
    let is_true = |now: &Snapshot| judge.judge(now).unwrap().is_true();
    let (mut tally, mut was_true, mut count) = (Tally::new(&judge, &now), is_true(&now), 0);
    for delta in deltas {
        now.apply(delta);
        if tally.may_turn(delta, &now, was_true) {
            (was_true, count) = (is_true(&now), count + 1);
        }
        assert_eq!(was_true, is_true(&now), "after {delta:?}");
    }
    count
}

#[test]
fn a_check_that_stays_true_is_not_judged_again() {
    let put = |number| Delta::Put(config_map("a", number, 1, true));
    let deltas: Vec<Delta> = (0..100).map(put).collect();
    assert_eq!(judgements(&check(CHECKS[0]), &deltas), 1);
}

fn any_delta() -> impl Strategy<Value = Delta> {
    let size = prop::sample::select(vec![1, 1, 1, 9]);
    ("[ab]", 0..3usize, size, any::<bool>(), any::<bool>()).prop_map(
        |(namespace, number, size, is_picked, is_deleted)| {
            let object = config_map(&namespace, number, size, is_picked);
            if is_deleted {
                Delta::Deleted(object)
            } else {
                Delta::Put(object)
            }
        },
    )
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, cases: 64, ..Default::default() })]

    #[test]
    fn no_turn_of_a_check_is_missed(deltas in prop::collection::vec(any_delta(), 0..30)) {
        for text in CHECKS {
            prop_assert!(judgements(&check(text), &deltas) <= deltas.len());
        }
    }
}
