//! The servers' command lines: kubeadm's flags where a package could notice, else the fastest.
//!
//! File names are relative to the folder that the servers run in.

use crate::cluster::audit_log;
use crate::process::Cmd;

pub const KUBECONFIG: &str = "kubeconfig";
pub const EGRESS_FILE: &str = "egress.yaml";
pub const EGRESS_SOCKET: &str = "no-container-runs";
/// Tokens are RS256, as on a user's cluster, and ring cannot make an RSA key. The API server does if it
/// has no default certificate. That one serves no client, so its key is free to sign the tokens.
pub const TOKEN_KEY: &str = "apiserver.key";

/// Sends calls to webhooks, APIServices and kubelets to a socket, so that they never reach a real
/// host that has a simulated pod's or Service's address.
pub fn egress() -> String {
    format!(
        "\
apiVersion: apiserver.k8s.io/v1beta1
kind: EgressSelectorConfiguration
egressSelections:
  - name: cluster
    connection:
      proxyProtocol: HTTPConnect
      transport: {{uds: {{udsName: {EGRESS_SOCKET}}}}}
"
    )
}

#[derive(Clone, Copy)]
pub struct Ports {
    pub etcd: u16,
    pub etcd_peer: u16,
    pub api: u16,
}

/// What runs beside the API server.
#[derive(Clone, Copy)]
pub enum Company {
    Controllers,
    None,
}

impl Company {
    /// The built-in roles and priority classes take a second more, and no dry run of ours needs them.
    pub fn readiness_path(self) -> &'static str {
        match self {
            Self::Controllers => "/readyz",
            Self::None => {
                "/readyz?exclude=poststarthook/rbac/bootstrap-roles\
                 &exclude=poststarthook/scheduling/bootstrap-system-priority-classes"
            }
        }
    }

    fn flags(self) -> &'static [&'static str] {
        match self {
            Self::Controllers => &[],
            Self::None => &[
                "--watch-cache=false",
                "--enable-priority-and-fairness=false",
                // Nothing would take its finalizer off a claim that is deleted.
                "--disable-admission-plugins=StorageObjectInUseProtection",
            ],
        }
    }
}

pub fn etcd(ports: Ports) -> Cmd {
    let client = format!("https://127.0.0.1:{}", ports.etcd);
    let peer = format!("https://127.0.0.1:{}", ports.etcd_peer);
    let cmd = Cmd::new("etcd")
        .args([
            // A folder per attempt, since the data records the peer's port.
            format!("--data-dir=etcd-{}", ports.etcd_peer),
            format!("--listen-client-urls={client}"),
            format!("--advertise-client-urls={client}"),
            format!("--listen-peer-urls={peer}"),
            format!("--initial-advertise-peer-urls={peer}"),
            format!("--initial-cluster=default={peer}"),
        ])
        .args([
            "--cert-file=etcd.crt",
            "--key-file=etcd.key",
            "--client-cert-auth",
            "--trusted-ca-file=etcd-ca.crt",
            "--peer-cert-file=etcd.crt",
            "--peer-key-file=etcd.key",
            "--peer-client-cert-auth",
            "--peer-trusted-ca-file=etcd-ca.crt",
            "--unsafe-no-fsync",
            // A single member still waits for an election before it serves.
            "--heartbeat-interval=10",
            "--election-timeout=50",
        ]);
    match std::env::consts::ARCH {
        // etcd 3.4 starts there only when told to.
        "aarch64" => cmd.env("ETCD_UNSUPPORTED_ARCH", "arm64"),
        _ => cmd,
    }
}

pub fn api_server(ports: Ports, company: Company) -> Cmd {
    Cmd::new("kube-apiserver")
        .args([
            format!("--secure-port={}", ports.api),
            format!("--etcd-servers=https://127.0.0.1:{}", ports.etcd),
            format!("--egress-selector-config-file={EGRESS_FILE}"),
            format!("--service-account-key-file={TOKEN_KEY}"),
            format!("--service-account-signing-key-file={TOKEN_KEY}"),
        ])
        .args([
            "--bind-address=127.0.0.1",
            "--advertise-address=127.0.0.1",
            "--endpoint-reconciler-type=none",
            "--etcd-cafile=etcd-ca.crt",
            "--etcd-certfile=etcd-client.crt",
            "--etcd-keyfile=etcd-client.key",
            "--cert-dir=.",
            "--tls-sni-cert-key=api.crt,api.key:127.0.0.1,localhost",
            "--client-ca-file=ca.crt",
            "--anonymous-auth=false",
            "--authorization-mode=Node,RBAC",
            "--enable-admission-plugins=NodeRestriction",
            "--allow-privileged",
            "--service-cluster-ip-range=10.96.0.0/16",
            "--service-account-issuer=https://kubernetes.default.svc.cluster.local",
            "--kubelet-preferred-address-types=InternalIP",
            "--proxy-client-cert-file=proxy.crt",
            "--proxy-client-key-file=proxy.key",
            "--requestheader-client-ca-file=proxy-ca.crt",
            "--requestheader-allowed-names=front-proxy-client",
            "--requestheader-username-headers=X-Remote-User",
            "--requestheader-group-headers=X-Remote-Group",
            "--requestheader-extra-headers-prefix=X-Remote-Extra-",
            "--profiling=false",
        ])
        .args(company.flags())
        .args(audit_log::flags("."))
        // A webhook with no `caBundle` is verified against the system's authorities.
        .env("SSL_CERT_FILE", "webhook-ca.crt")
}

pub fn controller_manager() -> Cmd {
    controller("kube-controller-manager").args([
        "--root-ca-file=ca.crt",
        &format!("--service-account-private-key-file={TOKEN_KEY}"),
        "--cluster-signing-cert-file=ca.crt",
        "--cluster-signing-key-file=ca.key",
        // Simulated nodes send no heartbeats, and stay ready even in a kept cluster.
        "--node-monitor-grace-period=8760h",
        "--pvclaimbinder-sync-period=1s",
        // The default is a system folder, which it would create.
        "--flex-volume-plugin-dir=volume-plugins",
    ])
}

pub fn scheduler() -> Cmd {
    controller("kube-scheduler")
}

fn controller(program: &str) -> Cmd {
    Cmd::new(program).args(["--kubeconfig", KUBECONFIG]).args([
        "--secure-port=0",
        "--leader-elect=false",
        "--kube-api-qps=500",
        "--kube-api-burst=1000",
    ])
}
