use std::sync::Arc;

use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use serde_json::json;

use super::*;
use crate::check::Judge;
use crate::check::fixture::check;
use crate::kube::fixture::{object, snapshot};

const CHECKS: [&str; 6] = [
    "{objects: cm, namespace: '*', cel: self.data.size < 9}",
    "{objects: cm, namespace: a, selector: picked, count: '>= 2'}",
    "{objects: cm, namespace: '*', count: '< 4', has: {data: {size: 1}}}",
    "{objects: cm, namespace: b, selector: picked, count: 0}",
    "{object: cm/n0, namespace: '*', has: {data: {size: 1}}}",
    "{object: cm/n1, namespace: a, absent: true}",
];

fn config_map(namespace: &str, number: usize, size: usize, is_picked: bool) -> Arc<Object> {
    let labels = if is_picked {
        json!({"picked": ""})
    } else {
        json!({})
    };
    let body = json!({"metadata": {"labels": labels}, "data": {"size": size}});
    object(
        &Id::new("configmap", Some(namespace), &format!("n{number}")),
        body,
    )
}

/// How often the selection asked for a judgement. It must never have missed a change of truth.
fn judgements(check: &ClusterCheck, deltas: &[Delta]) -> usize {
    let judge = Judge {
        check,
        saved: None,
        package_crds: &[],
        namespaces: &["a".into(), "b".into()],
    };
    let mut now = snapshot("{}");
    let is_true = |now: &Snapshot| judge.judge(now).unwrap().is_true();
    let (mut selection, mut was_true, mut count) = (Selection::new(check, &now), is_true(&now), 0);
    for delta in deltas {
        now.apply(delta);
        if selection.may_change(delta, &now, was_true) {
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
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, cases: 24, ..Default::default() })]

    #[test]
    fn no_change_of_truth_is_missed(deltas in prop::collection::vec(any_delta(), 0..30)) {
        for text in CHECKS {
            prop_assert!(judgements(&check(text), &deltas) <= deltas.len());
        }
    }
}
