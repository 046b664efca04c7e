//! What happens when conda-forge's client fails. The scripts here inject those faults.

use super::machine::Machine;
use crate::tools::{Tool, ToolError};

const REFUSES: &str = "#!/bin/sh\necho \"nothing provides: $*\"; exit 1\n";

#[tokio::test]
async fn the_release_is_used_when_the_client_fails_or_installs_nothing() {
    for client in [REFUSES, "#!/bin/sh\nexit 0\n"] {
        let machine = Machine::new();
        machine.script("first/micromamba", client);
        machine.publish(Tool::Helm, "4.2.0");
        machine.get(Tool::Helm, "").await.unwrap();
        assert_eq!(machine.cached(), ["helm-4.2.0"]);
        assert!(machine.observed.notices.lock().unwrap()[0].contains("makers' release"));
    }
}

#[tokio::test]
async fn when_both_fail_both_are_reported() {
    let machine = Machine::new();
    machine.script("first/conda", REFUSES);
    let error = machine.get(Tool::Helm, "").await.unwrap_err().to_string();
    for part in [
        "conda cannot get kubernetes-helm==4.2.0",
        "nothing provides",
        "(404)",
    ] {
        assert!(error.contains(part), "{error}");
    }
    assert_eq!(machine.cached(), [""; 0]);
}

#[tokio::test]
async fn a_stop_does_not_fall_back() {
    let machine = Machine::new();
    machine.script("first/mamba", "#!/bin/sh\nexec sleep 600\n");
    let stop = async {
        machine.until_shown("mamba to install helm 4.2.0").await;
        machine.runner.stop.cancel();
    };
    let (result, ()) = tokio::join!(machine.get(Tool::Helm, ""), stop);
    assert!(matches!(result, Err(ToolError::Stopped)), "{result:?}");
    assert!(machine.server.requests().is_empty());
    assert_eq!(machine.cached(), [""; 0]);
}
