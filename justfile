# Walk many times, kill a third of the walks, and check that nothing is left. The kind walks need Docker.
soak local="100" kind="15" seed="1":
    SOAK_LOCAL={{ local }} SOAK_KIND={{ kind }} SOAK_SEED={{ seed }} cargo test --test soak -- --ignored --nocapture
