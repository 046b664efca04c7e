//! The states of a pod's containers.

use k8s_openapi::api::core::v1::{
    ContainerStateTerminated, ContainerStateWaiting, ContainerStatus, PodStatus,
};

use crate::kube::Object;

impl Object {
    /// Of a pod. Init containers first.
    pub fn container_statuses(&self) -> impl Iterator<Item = &ContainerStatus> {
        let status: &PodStatus = self.typed("/status");
        let lists = [&status.init_container_statuses, &status.container_statuses];
        lists.into_iter().flatten().flatten()
    }

    pub fn container_status(&self, name: &str) -> Option<&ContainerStatus> {
        self.container_statuses().find(|it| it.name == name)
    }

    /// Of all of a pod's containers.
    pub fn restarts(&self) -> i32 {
        self.container_statuses().map(|it| it.restart_count).sum()
    }
}

pub trait ContainerStatusExt {
    fn is_running(&self) -> bool;
    fn waiting(&self) -> Option<&ContainerStateWaiting>;
    fn terminated(&self) -> Option<&ContainerStateTerminated>;
    /// The run before its last restart.
    fn last_terminated(&self) -> Option<&ContainerStateTerminated>;
}

impl ContainerStatusExt for ContainerStatus {
    fn is_running(&self) -> bool {
        self.state.as_ref().is_some_and(|it| it.running.is_some())
    }

    fn waiting(&self) -> Option<&ContainerStateWaiting> {
        self.state.as_ref()?.waiting.as_ref()
    }

    fn terminated(&self) -> Option<&ContainerStateTerminated> {
        self.state.as_ref()?.terminated.as_ref()
    }

    fn last_terminated(&self) -> Option<&ContainerStateTerminated> {
        self.last_state.as_ref()?.terminated.as_ref()
    }
}
