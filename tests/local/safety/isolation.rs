//! A walk never reaches the user's cluster, and changes none of the user's files.

use std::fs;
use std::io::ErrorKind;
use std::net::TcpListener;

use crate::support::{CHART, LOCAL, Project, Walked, files_under, shared_server};

const SCENARIO: &str = "
packages:
  helm: {chart: chart, release: one}
  kubectl: {chart: chart, release: two, via: kubectl}
steps:
  - name: Install through Helm
    install: helm
    expect: [{object: configmap/one, namespace: default, ready: true}]
  - name: Install through kubectl
    install: kubectl
    expect: [{object: configmap/two, namespace: default, ready: true}]
  - name: Use the tools in a script
    run: |
      helm status one
      kubectl create configmap three
      kubectl config set-context --current --namespace default
    expect: [{object: configmap/three, namespace: default, ready: true}]
  - {name: Delete it, delete: helm}
";

const CONFIG_MAP: &str =
    "{apiVersion: v1, kind: ConfigMap, metadata: {name: {{ .Release.Name }} }}";

/// If kubectl read this, it would apply nothing.
const KUBERC: &str = "
apiVersion: kubectl.config.k8s.io/v1beta1
kind: Preference
defaults: [{command: apply, options: [{name: dry-run, default: client}]}]
";

pub fn walk_among_decoys(provider: &str) -> Walked {
    let decoy = TcpListener::bind("127.0.0.1:0").unwrap();
    let port = decoy.local_addr().unwrap().port().to_string();
    let url = format!("http://127.0.0.1:{port}");
    let kubeconfig = format!(
        "apiVersion: v1\nkind: Config\ncurrent-context: production\n\
         clusters: [{{name: production, cluster: {{server: '{url}'}}}}]\n\
         contexts: [{{name: production, context: {{cluster: production}}}}]\n"
    );
    let project = Project::with_engine()
        .with("chart/Chart.yaml", CHART)
        .with("chart/templates/map.yaml", format!("# a map\n{CONFIG_MAP}"))
        .with("user/.kube/config", &kubeconfig)
        .with("user/.kube/kuberc", KUBERC)
        .with("user/.config/helm/registry/config.json", "{}")
        .with("user/other", &kubeconfig);

    let user = project.path("user");
    let before = files_under(&user);

    let mut command = project.command(provider, SCENARIO);
    command
        .env("HOME", &user)
        .env("KUBECONFIG", user.join("other"))
        .env("KUBERC", user.join(".kube/kuberc"))
        .env("HELM_KUBECAFILE", user.join("other"))
        .env("HELM_KUBEINSECURE_SKIP_TLS_VERIFY", "true")
        .env("HELM_DRIVER", "sql")
        .env(
            "HELM_DRIVER_SQL_CONNECTION_STRING",
            url.replace("http", "postgres"),
        )
        .env("KUBERNETES_SERVICE_HOST", "127.0.0.1")
        .env("KUBERNETES_SERVICE_PORT", &port);
    let aimed = "HELM_KUBEAPISERVER KUBERNETES_MASTER KUBE_RS_DEBUG_OVERRIDE_URL \
                 HTTP_PROXY HTTPS_PROXY ALL_PROXY http_proxy https_proxy all_proxy";
    let named = "HELM_KUBECONTEXT HELM_KUBETOKEN HELM_KUBEASUSER HELM_KUBEASGROUPS \
                 HELM_KUBETLS_SERVER_NAME HELM_NAMESPACE POD_NAMESPACE KIND_CLUSTER_NAME";
    command.envs(aimed.split(' ').map(|name| (name, &url)));
    command.envs(named.split(' ').map(|name| (name, "production")));
    for name in ["NO_PROXY", "no_proxy", "XDG_CONFIG_HOME", "XDG_CACHE_HOME"] {
        command.env_remove(name);
    }
    let walked = project.run(&mut command);

    // The system queues a connection that nobody accepts.
    decoy.set_nonblocking(true).unwrap();
    let caller = decoy.accept().map_err(|error| error.kind());
    assert_eq!(
        caller.err(),
        Some(ErrorKind::WouldBlock),
        "{}",
        walked.printed
    );
    walked.assert_passed();
    let after = files_under(&user);
    assert!(before == after, "{:?}", after.keys());
    let hashes = walked.events("defaultKubeconfig")[0];
    assert!(hashes["before"].is_string() && hashes["before"] == hashes["after"]);
    assert_eq!(fs::read_dir(project.path("chart")).unwrap().count(), 2);
    project.assert_nothing_left();
    walked
}

#[test]
fn a_decoy_gets_no_request_and_the_users_files_stay() {
    // A download would rightly go through the proxy.
    shared_server::install_tools();
    walk_among_decoys(LOCAL);
}
