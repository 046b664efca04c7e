use super::*;
use crate::finding::fixture::{Package, Review, Walk};

const READS: &str = "containers: [env: [valueFrom: {secretKeyRef: {name: db, key: url}}]]";
const SECRET: &str = "secret/default/db: {data: {url: eA==}}\n";

fn job(phase: &str, pod: &str) -> String {
    format!(
        "job/default/migrate: {{metadata: {{name: migrate, annotations: {{helm.sh/hook: {phase}}}}}, spec: {{template: {{spec: {{{pod}}}}}}}}}\n"
    )
}

fn hook(id: &str, annotations: &str) -> String {
    let name = Id::from(id).name().to_owned();
    format!("{id}: {{metadata: {{name: {name}, annotations: {{helm.sh/hook: {annotations}}}}}}}\n")
}

fn install(yaml: String) -> Review {
    Walk::new().install(&Package::new(&yaml)).end()
}

#[test]
fn an_ordinary_object_is_there_only_between_the_install_and_the_delete() {
    for (phase, why) in [
        ("pre-install", "made only after"),
        ("post-delete", "deleted before"),
    ] {
        let words = format!(
            "The {phase} hook job/default/migrate needs secret/default/db, which is {why} that hook."
        );
        install(job(phase, READS) + SECRET).assert_finding(&RULE, &["job/default/migrate"], &words);
    }
    for phase in ["post-install", "pre-upgrade", "pre-delete", "test"] {
        install(job(phase, READS) + SECRET).assert_near_miss(&RULE);
    }
    let optional = READS.replace("key: url", "key: url, optional: true");
    install(job("pre-install", &optional) + SECRET).assert_near_miss(&RULE);
}

#[test]
fn hooks_run_by_weight_and_then_by_name_and_may_be_deleted() {
    let with_account = |phase, name: &str, annotations| {
        let account = hook(&format!("serviceaccount/default/{name}"), annotations);
        install(job(phase, &format!("serviceAccountName: {name}")) + &account)
    };
    let deleted = "pre-install, helm.sh/hook-delete-policy: hook-succeeded";
    for (phase, name, annotations, why) in [
        ("pre-install", "runner", "pre-install", Absence::LaterHook),
        ("post-install", "app", deleted, Absence::Deleted),
        ("pre-delete", "app", "pre-upgrade", Absence::OtherPhase),
    ] {
        let review = with_account(phase, name, annotations);
        assert!(
            review.only(&RULE).message.contains(&why.to_string()),
            "{why}"
        );
    }
    for (phase, name, annotations) in [
        ("pre-install", "migrate", deleted),
        (
            "pre-install",
            "runner",
            "pre-install, helm.sh/hook-weight: '-1'",
        ),
        ("post-upgrade", "runner", "pre-install"),
    ] {
        with_account(phase, name, annotations).assert_near_miss(&RULE);
    }
}

#[test]
fn a_pre_upgrade_hook_meets_the_old_versions_objects() {
    let upgrade = |old: &str| {
        let mut walk = Walk::new();
        walk.install(&Package::new(old)).end();
        walk.upgrade(&Package::new(&(job("pre-upgrade", READS) + SECRET)).key("v2"))
            .end()
    };
    let words = "The pre-upgrade hook job/default/migrate needs the key url of secret/default/db, which the old version lacks, and which is made only after that hook.";
    for old in ["{}", &SECRET.replace("url", "host")] {
        upgrade(old).assert_finding(&RULE, &["job/default/migrate"], words);
    }
    upgrade(SECRET).assert_near_miss(&RULE);
}

#[test]
fn an_address_or_a_right_is_a_warning_and_a_name_for_a_certificate_nothing() {
    let service = "service/default/db: {spec: {ports: [port: 5432]}}\n";
    let running = |container: &str| {
        install(job("pre-install", &format!("containers: [{container}]")) + service)
    };
    for container in [
        "args: ['postgres://db:5432/app']",
        "env: [{name: DB_HOST, value: db}]",
    ] {
        assert_eq!(running(container).only(&RULE).severity, Severity::Warning);
    }
    running("args: ['--host=db,db.default.svc']").assert_near_miss(&RULE);
    let rights = "role/default/a: {}\nrolebinding/default/a: {roleRef: {kind: Role, name: a}, subjects: [{kind: ServiceAccount, name: a}]}\n";
    let review = install(
        job("pre-install", "serviceAccountName: a")
            + &hook("serviceaccount/default/a", "pre-install")
            + rights,
    );
    assert!(
        review
            .only(&RULE)
            .message
            .contains("needs rolebinding/default/a")
    );
}
