//! Tells field managers apart by their whole names: `kubevirt` is not kubectl.

/// The field manager of kindwalk's own `kubectl` commands.
pub const FIELD_MANAGER: &str = "kindwalk";

/// kubectl names itself after its command, as in `kubectl-create`.
pub fn is_kubectl(manager: &str) -> bool {
    manager == "kubectl" || manager.starts_with("kubectl-")
}

/// Helm names itself after its file, which people often call `helm3`.
pub fn is_helm(manager: &str) -> bool {
    manager.trim_end_matches(|c: char| c.is_ascii_digit()) == "helm"
}

pub fn is_users_tool(manager: &str) -> bool {
    is_kubectl(manager)
        || is_helm(manager)
        || [FIELD_MANAGER, "curl", "Go-http-client"].contains(&manager)
}

pub fn is_kubernetes(manager: &str) -> bool {
    let server = manager.strip_prefix("kube-").unwrap_or_default();
    ["apiserver", "controller-manager", "scheduler", "proxy"].contains(&server)
        || ["kubelet", "kubeadm"].contains(&manager)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_controller_that_is_named_like_a_tool_is_not_taken_for_it() {
        for controller in ["kubevirt", "helm-controller", "kube-vip", "curling"] {
            assert!(!is_users_tool(controller) && !is_kubernetes(controller));
        }
        for tool in ["kubectl", "kubectl-client-side-apply", "helm", "helm3"] {
            assert!(is_users_tool(tool));
        }
    }
}
