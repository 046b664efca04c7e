//! A real registry of images, behind fronts that each make it hard to pull in one way.

use std::fs::File;
use std::net::{TcpListener, TcpStream};
use std::process::{Child, Command, Stdio};

use super::project::Project;
use super::ran::Exits;
use super::running::eventually;

/// `robot:sesame`, as an engine stores it.
const LOGIN: &str = "cm9ib3Q6c2VzYW1l";

/// The front answers 429 while this file exists.
const THROTTLE: &str = "throttle";

pub struct Registry {
    pub project: Project,
    children: Vec<Child>,
    direct: String,
    /// These three are on loopback, so only the engine reaches them. It alone has the login, too.
    pub private: String,
    pub slow: String,
    pub throttled: String,
    /// On kind's network. It takes 12 s over a megabyte, and throttles the repository `busy`.
    pub for_nodes: String,
}

impl Registry {
    /// `slow` takes `slow_seconds` over a layer of one megabyte.
    pub fn start(slow_seconds: u32, nodes_gateway: &str) -> Self {
        let hosts = [
            "127.0.0.1",
            "127.0.0.1",
            "127.0.0.1",
            "127.0.0.1",
            nodes_gateway,
        ];
        let listeners = hosts.map(|host| TcpListener::bind((host, 0)).unwrap());
        let addresses = listeners.map(|it| it.local_addr().unwrap().to_string());
        let [direct, private, slow, throttled, for_nodes] = addresses.clone();
        let project = Project::with_engine();
        let storage = project.path("storage");
        let config = format!(
            "version: 0.1\nstorage: {{filesystem: {{rootdirectory: {storage:?}}}}}\nhttp: {{addr: '{direct}'}}\n"
        );
        project.write("registry.yaml", &config);
        project.write("htpasswd", "robot:{PLAIN}sesame\n");
        project.write(THROTTLE, "");
        let logins = format!(r#"{{"auths": {{"{private}": {{"auth": "{LOGIN}"}}}}}}"#);
        project.write(".docker/config.json", &logins);
        let temporary = ["client_body", "proxy", "fastcgi", "uwsgi", "scgi"]
            .map(|it| format!("{it}_temp_path temp;"));
        let (temporary, rate) = (temporary.concat(), 1_000_000 / slow_seconds);
        let (pass, throttle) = (
            format!("proxy_pass http://{direct};"),
            project.path(THROTTLE),
        );
        let busy = format!("if (-f {throttle:?}) {{ return 429; }} {pass}");
        let config = format!(
            "daemon off; master_process off; pid nginx.pid; events {{}}
             http {{ {temporary} access_log front.log;
               server {{ listen {private}; auth_basic test; auth_basic_user_file htpasswd; location / {{ {pass} }} }}
               server {{ listen {slow}; location / {{ limit_rate {rate}; {pass} }} }}
               server {{ listen {throttled}; location / {{ {pass} }} location ~ /manifests/ {{ {busy} }} }}
               server {{ listen {for_nodes}; location / {{ limit_rate 80k; {pass} }} location /v2/busy/ {{ {busy} }} }} }}"
        );
        project.write("nginx.conf", &config);
        let mut new = Self {
            project,
            children: Vec::new(),
            direct,
            private,
            slow,
            throttled,
            for_nodes,
        };
        new.spawn("docker-registry", "serve registry.yaml");
        let nginx = format!(
            "-e stderr -p {} -c nginx.conf",
            new.project.path("").display()
        );
        new.spawn("nginx", &nginx);
        assert!(eventually(|| addresses
            .iter()
            .all(|it| TcpStream::connect(it).is_ok())));
        new
    }

    fn spawn(&mut self, program: &str, words: &str) {
        let log = File::create(self.project.path(&format!("{program}.log"))).unwrap();
        let mut command = self.project.inside(Command::new(program), words);
        let child = command.stdout(log).stderr(Stdio::null()).spawn();
        self.children
            .push(child.unwrap_or_else(|error| panic!("{program}: {error}")));
    }

    fn shell(&self, script: &str) -> String {
        let mut bash = self
            .project
            .inside(Command::new("bash"), "-euo pipefail -c");
        bash.arg(script).exits(0).stdout.trim().to_owned()
    }

    /// Pushes busybox with a new layer of one megabyte, and leaves no copy in the engine. Returns the digest.
    pub fn publish(&self, name: &str) -> String {
        let image = format!("{}/{name}", self.direct);
        self.shell(&format!(
            "head -c 1000000 /dev/urandom > filler
             container=$(docker create busybox:1.37)
             docker cp --quiet filler $container:/filler
             docker commit $container {image} >/dev/null
             docker rm $container >/dev/null
             docker push {image} | grep -o 'sha256:[0-9a-f]*'
             docker rmi {image} >/dev/null"
        ))
    }

    pub fn kindwalk(&self, words: &str) -> Command {
        let mut command = self.project.kindwalk(words);
        command.env("DOCKER_CONFIG", self.project.path(".docker"));
        command
    }

    /// Runs `work`, and stops throttling once the front has refused that many requests.
    pub fn throttling<T: Send>(&self, refusals: usize, work: impl FnOnce() -> T + Send) -> T {
        std::thread::scope(|scope| {
            let work = scope.spawn(work);
            while !work.is_finished() && self.refusals() < refusals {
                std::thread::sleep(std::time::Duration::from_millis(100));
            }
            std::fs::remove_file(self.project.path(THROTTLE)).unwrap();
            work.join().unwrap()
        })
    }

    pub fn refusals(&self) -> usize {
        self.project.read("front.log").matches("\" 429 ").count()
    }

    /// The path of each layer or image config that was fetched, by the registry's own log.
    pub fn fetched_blobs(&self) -> Vec<String> {
        let log = self.project.read("docker-registry.log");
        let paths = log
            .lines()
            .filter_map(|line| line.split_once("\"GET ")?.1.split(' ').next());
        paths
            .filter(|it| it.contains("/blobs/"))
            .map(str::to_owned)
            .collect()
    }
}

impl Drop for Registry {
    fn drop(&mut self) {
        for child in &mut self.children {
            let _ = child.kill().and_then(|()| child.wait());
        }
        let ours = [&self.private, &self.slow, &self.throttled]
            .map(|it| format!("-e {it}/"))
            .join(" ");
        let remove = format!(
            "docker images --format '{{{{.Repository}}}} {{{{.ID}}}}' | grep -F {ours} | cut -d' ' -f2 | xargs -r docker rmi --force"
        );
        let _ = Command::new("sh").args(["-c", &remove]).output();
    }
}
