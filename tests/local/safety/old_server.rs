//! An API server from before Kubernetes 1.27, which knows no aggregated discovery.

use std::io::{self, Read, Write};
use std::os::unix::net::{UnixListener, UnixStream};
use std::path::PathBuf;
use std::thread;

use crate::support::{LOCAL, PASSES, Project, assert_contains};

const SOCKET: &str = "SHARED_SERVER_SOCKET";

/// Misspells what each request accepts, so that the real server answers as an old one does.
fn forward(mut client: UnixStream, mut server: UnixStream) -> io::Result<()> {
    let (mut answers, mut back) = (server.try_clone()?, client.try_clone()?);
    thread::spawn(move || io::copy(&mut answers, &mut back));
    let mut buffer = [0; 1 << 16];
    while let count @ 1.. = client.read(&mut buffer)? {
        let request = String::from_utf8_lossy(&buffer[..count]);
        server.write_all(request.replace("g=apidiscovery", "g=unknown").as_bytes())?;
    }
    server.shutdown(std::net::Shutdown::Both)
}

#[test]
fn it_ends_the_walk_with_the_version_that_is_needed() {
    let project = Project::new().on_shared_server();
    let mut command = project.command(LOCAL, PASSES);
    let real = command.get_envs().find(|(name, _)| *name == SOCKET);
    let real = PathBuf::from(real.unwrap().1.unwrap());
    let listener = UnixListener::bind(project.path("old")).unwrap();
    thread::spawn(move || {
        for client in listener.incoming().flatten() {
            let server = UnixStream::connect(&real).unwrap();
            thread::spawn(|| forward(client, server));
        }
    });
    let walked = project.run(command.env(SOCKET, project.path("old")));
    let printed = &walked.assert_ended(3, "error").printed;
    assert_contains(printed, "use Kubernetes 1.27 or later");
}
