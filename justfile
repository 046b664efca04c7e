# The tests, and every scenario that this machine can walk.
test:
    cargo test

lint:
    cargo fmt --all --check
    cargo clippy --workspace --all-targets -- -D warnings

# The scenarios and the tests that need real containers. Needs Docker, and docker-registry and nginx on PATH.
test-kind:
    KINDWALK_PROVIDER=kind cargo test --test e2e
    cargo test --test integration -- --ignored kind::

# The tests and scenarios under Helm 3, which is installed if it is missing. A filter picks some: `just test-helm3 local::packages::`.
test-helm3 *filter:
    KINDWALK_HELM=3.19.0 cargo test --test integration --test e2e -- {{ filter }}

# Logins and private certificates, against servers on loopback. Needs docker-registry, nginx, openssl and helm on PATH.
test-private:
    cargo test --test integration -- --ignored servers::

# A walk on the `podman` of PATH, which needs a node image and busybox:1.37.
test-podman:
    cargo test --test integration -- --ignored podman::

# Install the tools into an empty cache, from conda-forge or from their own releases.
test-downloads:
    cargo test --test integration -- --ignored downloads::

# Print the table of docs/reference/speed.md, or some of its parts. Needs Docker, and kind, kubectl, helm and ct on PATH.
bench *parts:
    cargo bench --bench speed -- {{ parts }}

# Walk many times, kill a third of the walks, and check that nothing is left. The kind walks need Docker.
soak local="100" kind="18" seed="1":
    SOAK_LOCAL={{ local }} SOAK_KIND={{ kind }} SOAK_SEED={{ seed }} cargo test --test integration -- --ignored --nocapture soak::

# Read and plan damaged charts for that long. `charts` is the absolute path of a folder with further charts to start from.
fuzz seconds="600" charts="" seed="1":
    FUZZ_SECONDS={{ seconds }} FUZZ_CHARTS="{{ charts }}" FUZZ_SEED={{ seed }} cargo test --lib -p kindwalk -- --ignored --nocapture mutated::fuzz

# Rewrite what the manual takes from the code: three reference pages, and the schema.
docs:
    INSTA_UPDATE=always cargo test --lib -p kindwalk is_current
